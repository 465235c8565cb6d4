import { expect } from "vitest";
import type { Board } from "@/test/support/board";
import { released } from "@/test/support/stored";
import { list, send } from "../uploads";

/** The address in the released answers' links. */
export const RELEASED_ENV = { RACEBOARD_PUBLIC_URL: "http://board.example" };

/** Answers may have gained fields, and nothing else may differ. */
export async function expectReleasedAnswers(board: Board) {
  for (const [path, answer] of Object.entries<object>(released.answers)) {
    expect((await board.api("GET", path)).body, path).toMatchObject(answer);
  }
  // The trend's dates are worked out for findings that were stored without them.
  const idsOf = async (query: string) => (await list(board, "solver", query)).items.map(({ id }) => id);
  expect(await idsOf("openedSince=1970-01-01")).toEqual(await idsOf("branch=main"));
  expect(await idsOf("fixedSince=1970-01-01")).toEqual(await idsOf("branch=main&status=fixed"));
  expect((await send(board, released.upload)).duplicate).toBe(true);
}
