import { once } from "node:events";
import { type AddressInfo, connect, createServer, type NetConnectOpts, type Socket } from "node:net";

/** One connection through a proxy. */
export interface Link {
  /** Resets both ends. */
  cut(): void;
  /** Passes nothing on from now, and tells neither end when the other closes: a host that has lost power. */
  silence(): void;
}

/** Bytes on their way, which wait until `pass` is called. */
export interface Passage {
  link: Link;
  from: "client" | "server";
  text: string;
  /** Sends them on, or only the first `length`. */
  pass(length?: number): void;
}

type Trap = { fits: (passage: Passage) => boolean; spring: (passage: Passage) => void };

/** A TCP proxy on a free loopback port, in which a test can stop a conversation at any point. */
export async function startProxy(target: () => NetConnectOpts, hear: (passage: Passage) => void = () => {}) {
  const sockets = new Set<Socket>();
  const links = new Set<Link>();
  const traps = new Set<Trap>();
  let isSilent = false;

  function join(client: Socket) {
    const server = connect(target());
    let isOpen = !isSilent;
    const link: Link = {
      cut: () => [client.resetAndDestroy(), server.destroy()],
      silence: () => (isOpen = false),
    };
    links.add(link);
    client.on("close", () => links.delete(link));
    const relay = (from: Passage["from"], source: Socket, sink: Socket) => {
      sockets.add(source.setNoDelay());
      source.on("error", () => {});
      source.on("close", () => sockets.delete(source) && isOpen && sink.end(() => sink.destroy()));
      source.on("data", (bytes) => {
        if (!isOpen) return;
        const pass = (length?: number) => {
          sink.write(bytes.subarray(0, length));
          if (length === undefined) source.resume();
        };
        const passage = { link, from, text: bytes.toString("latin1"), pass };
        hear(passage);
        const trap = [...traps].find(({ fits }) => fits(passage));
        if (!trap) return pass();
        source.pause();
        traps.delete(trap);
        trap.spring(passage);
      });
    };
    relay("client", client, server);
    relay("server", server, client);
  }

  const listener = createServer(join);
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return {
    port: (listener.address() as AddressInfo).port,
    /** Holds the next bytes that fit. */
    catch: (fits: Trap["fits"]) => new Promise<Passage>((spring) => traps.add({ fits, spring })),
    cutAll: () => links.forEach((link) => link.cut()),
    /** Silences every connection, and until `mend` every new one. */
    silence() {
      isSilent = true;
      links.forEach((link) => link.silence());
    },
    mend: () => void (isSilent = false),
    stop() {
      listener.close();
      sockets.forEach((socket) => socket.destroy());
    },
  };
}

export type Proxy = Awaited<ReturnType<typeof startProxy>>;
