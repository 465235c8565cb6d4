import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { secure } from "@/app/_server/platform/http/security-headers";
import { REQUESTED_PATH_HEADER } from "@/app/_server/platform/http/urls";

/** Node's five minutes would cut off a log of gigabytes on a slow link. */
const REQUEST_LIMIT_MS = 60 * 60_000;
const IDLE_CHECK_MS = 100;

const LISTEN_FAILURES: Record<string, string> = {
  EADDRINUSE: "the port is already in use. Choose another with --port",
  EACCES: "this user may not open that port. Choose another with --port",
  EADDRNOTAVAIL: "--host is not an address of this machine",
  ENOTFOUND: "--host is not a known name",
};

export interface Listener {
  /** How this machine reaches it. */
  url: string;
  port: number;
  server: Server;
  /** Requests wait until this is called. */
  answerWith(handler: RequestListener): void;
  /** Takes no more connections, and gives requests in progress this long to finish. */
  close(graceMs: number): Promise<void>;
}

/** Takes the port before the slow parts of start-up, so that a port in use is told at once. */
export async function listen(host: string, port: number): Promise<Listener> {
  let answerWith!: Listener["answerWith"];
  let isAnswering = false;
  const handler = new Promise<RequestListener>((resolve) => (answerWith = resolve));
  void handler.then(() => (isAnswering = true));
  const server = createServer({ requestTimeout: REQUEST_LIMIT_MS }, (request, response) => {
    request.headers[REQUESTED_PATH_HEADER] = request.url?.replace(/[?&]_rsc(=[^&]*)?$/, "");
    void handler.then((handle) => {
      secure(request, response);
      handle(request, response);
    });
  });
  await once(server.listen(port, host), "listening").catch((error: NodeJS.ErrnoException) => {
    throw new Error(`cannot listen on ${host}:${port}: ${LISTEN_FAILURES[error.code ?? ""] ?? error.message}`);
  });
  const address = server.address() as AddressInfo;
  const close = (graceMs: number): Promise<void> => closeServer(server, isAnswering ? graceMs : 0);
  return { url: urlOf(address), port: address.port, server, answerWith, close };
}

function urlOf({ address, port }: AddressInfo): string {
  if (address === "0.0.0.0" || address === "::") return `http://127.0.0.1:${port}`;
  return `http://${isIPv6(address) ? `[${address}]` : address}:${port}`;
}

async function closeServer(server: Server, graceMs: number): Promise<void> {
  // A client that is never idle would otherwise keep sending on its connection until it is cut.
  server.prependListener("request", (_, response) => response.setHeader("connection", "close"));
  const closeIdle = setInterval(() => server.closeIdleConnections(), IDLE_CHECK_MS);
  await once(server.close(), "close", { signal: AbortSignal.timeout(graceMs) }).catch(() => {
    server.closeAllConnections();
  });
  clearInterval(closeIdle);
}
