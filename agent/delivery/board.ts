import { UsageError } from "../shared/exit";
import { findLocalBoard } from "./local-board";

export interface Board {
  /** With no slash at its end. */
  url: string;
  token: string | undefined;
}

export const NO_BOARD = "no board: start one with `raceboard serve`, or set RACEBOARD_URL and RACEBOARD_TOKEN";

/** The board that the environment names, or else this user's local one. That one's token goes nowhere else. */
export async function findBoard(): Promise<Board | null> {
  const named = process.env.RACEBOARD_URL?.trim();
  const token = process.env.RACEBOARD_TOKEN?.trim() || undefined;
  if (token && /[^\x21-\x7e]/.test(token)) throw new UsageError("RACEBOARD_TOKEN holds a character that no token has");
  const local = await findLocalBoard();
  const address = named || local?.url;
  if (!address) return null;
  const url = normalize(address);
  return { url, token: token ?? (local && normalize(local.url) === url ? local.token : undefined) };
}

function normalize(address: string): string {
  const url = URL.canParse(address) ? new URL(address) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new UsageError("RACEBOARD_URL must be an http:// or https:// address, with no user name or password in it");
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}
