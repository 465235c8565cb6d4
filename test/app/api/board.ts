// One board, with forges, for a test file and its suites. Starting and warming one costs as much as most suites.
import { afterAll, beforeAll } from "vitest";
import { type Board, cookieFrom, startBoard } from "../../support/board";
import { startForges } from "../../support/forges";

export let board: Board;
/** The session of an owner. */
export let cookie: string;
export let forges: Awaited<ReturnType<typeof startForges>>;

export function shareBoard() {
  beforeAll(async () => {
    forges = await startForges();
    board = await startBoard({ env: forges.env });
    cookie = await cookieFrom(board.signInUrl);
  });
  afterAll(async () => {
    await board?.stop();
    forges.stop();
  });
}
