/** Why the database cannot serve a request that is itself in order. */
export type Outage = "unreachable" | "disk-full";

/** PostgreSQL's code, Node's, and the C libraries' words, which are all that the embedded database's end leaves. */
const DISK_FULL = { codes: /^(53100|ENOSPC|EDQUOT)$/, words: /No space left on device|quota exceeded/i };

const UNREACHABLE = {
  codes: new RegExp(
    `^(${[
      // A lost connection, a server that stops or starts, too many connections, a session ended for idling.
      "08...|57P0[1235]|53300|25P03",
      // A standby that is not promoted yet, and a deadlock: both pass.
      "25006|40P01",
      "ECONNREFUSED|ECONNRESET|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|ENOTFOUND|EAI_AGAIN",
      // Prisma's for the same.
      "P100[128]|P1017|P2037|DatabaseNotReachable|ConnectionClosed|SocketTimeout",
    ].join("|")})$`,
  ),
  // node-postgres has no codes for these. The last is a server's socket file that is gone.
  words: /^Connection terminated|^Client (has encountered a connection error|was closed)|^connect ENOENT/m,
};

/** The outage behind an error of node-postgres or Prisma, however it is wrapped. Null for any other error. */
export function outageOf(error: unknown): Outage | null {
  const layers = layersOf(error);
  const fits = ({ codes, words }: typeof DISK_FULL): boolean =>
    layers.some(
      ({ code, originalCode, kind, message }) =>
        [code, originalCode, kind].some((name) => codes.test(String(name))) || words.test(String(message)),
    );
  if (fits(DISK_FULL)) return "disk-full";
  return fits(UNREACHABLE) ? "unreachable" : null;
}

type Layer = Record<string, unknown>;

function layersOf(error: unknown): Layer[] {
  if (typeof error !== "object" || error === null) return [];
  const { cause, meta, driverAdapterError } = error as Layer;
  return [error as Layer, ...[cause, meta, driverAdapterError].flatMap(layersOf)];
}
