import ipaddr from "ipaddr.js";

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** The header in which the server tells routes who is connected. It overwrites what a client sends. */
export const PEER_HEADER = "x-raceboard-peer";

/** Who is asking. X-Forwarded-For is believed from its end, and only as far as trusted proxies wrote it. */
export function clientAddress(headers: Headers, trustedProxies: string[]): string {
  const ranges = trustedProxies.map((range) => ipaddr.parseCIDR(range));
  const isProxy = (hop: Address): boolean =>
    ranges.some(([net, bits]) => net.kind() === hop.kind() && hop.match(net, bits));
  const forwarded = headers.get("x-forwarded-for")?.split(",") ?? [];
  let client = parse(headers.get(PEER_HEADER));
  while (client && isProxy(client)) {
    const before = parse(forwarded.pop());
    if (!before) break;
    client = before;
  }
  // One IPv6 host commonly has a whole /64 to choose from.
  return client instanceof ipaddr.IPv6 ? `${client.parts.slice(0, 4).join(":")}/64` : (client?.toString() ?? "unknown");
}

/** Some proxies add the client's port. */
function parse(text: string | null | undefined): Address | null {
  const bare = text?.trim().replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");
  return bare && ipaddr.isValid(bare) ? ipaddr.process(bare) : null;
}
