// What the `raceboard` command and the built board, dist/board/main.js, agree on. Neither imports the other's source.
import type { Readable } from "node:stream";

export interface BoardOptions {
  /** The folder that Raceboard is installed in. */
  root: string;
  /** Where the embedded database lives. Unused when DATABASE_URL is set. */
  data: string;
  host: string;
  /** 0 takes any free port. */
  port: number;
  /** Compiles pages on demand, for work on the board itself. */
  dev?: boolean;
  /** Awaited before the first request is answered, so that a healthy board is also an announced one. */
  onReady(board: ReadyBoard): Promise<void> | void;
}

export interface ReadyBoard {
  /** How this machine reaches the board. */
  url: string;
  signInUrl: string;
  /** A bearer token that lasts as long as the process. */
  localToken: string;
  /** Where the data is, in words that hold no password. */
  database: string;
}

/** Where the database is, unless DATABASE_URL names one. */
export type DatabasePlace = Pick<BoardOptions, "root" | "data">;

/** What the built board exports. Each rejects with a message for the user. */
export interface BoardModule {
  /** Serves until SIGINT or SIGTERM. */
  runBoard: (options: BoardOptions) => Promise<void>;
  /** Hands the file's bytes to `save`. Resolves with where the database is. */
  backUp: (place: DatabasePlace, save: (bytes: Readable) => Promise<void>) => Promise<string>;
  restore: (place: DatabasePlace, bytes: Readable) => Promise<Restored>;
}

export interface Restored {
  database: string;
  rows: number;
  /** When the backup was made. */
  createdAt: string;
}
