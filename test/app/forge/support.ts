import { randomBytes } from "node:crypto";
import { vi } from "vitest";
import type { Run, Upload } from "@/core/schema/upload";
import type { Board } from "@/test/support/board";
import type { Forge } from "@/test/support/forges";
import { newSlug, send, uploadOf } from "../uploads";

export const newCommit = () => randomBytes(20).toString("hex");

export const until = <T>(attempt: () => T | Promise<T>) => vi.waitUntil(attempt, { timeout: 120_000, interval: 350 });

export const deliveriesOf = async (board: Board, slug: string) =>
  (await board.api("GET", `/projects/${slug}/deliveries`)).body.items;

/** The project's deliveries, once none is pending. */
export async function settled(board: Board, slug: string) {
  await until(async () => (await deliveriesOf(board, slug)).every(({ state }) => state !== "pending"));
  return deliveriesOf(board, slug);
}

/** A new project with one open pull request. `board` is asked each time, as a test may start another. */
export async function openPull(board: () => Board, forge: Forge) {
  const slug = newSlug();
  await board().api("POST", "/projects", { slug, repository: forge.repository });
  const pull = forge.openPull(newCommit());
  const upload = (runs: Run[], more: Partial<Upload> = {}) =>
    uploadOf(slug, runs, { branch: "topic", pr: pull.number, commit: pull.head, ...more });
  return {
    ...{ slug, pull, upload },
    marker: `<!-- raceboard:${slug} -->`,
    push: (runs: Run[], more?: Partial<Upload>) => send(board(), upload(runs, more)),
    pushMain: (runs: Run[], commit = newCommit()) => send(board(), uploadOf(slug, runs, { commit })),
    /** The board's comment when all is delivered. There has to be exactly one. */
    async comment() {
      const deliveries = await settled(board(), slug);
      const own = forge.ownComments(pull);
      if (own.length !== 1)
        throw new Error(`${own.length} comments\n${JSON.stringify(deliveries)}\n${board().output()}`);
      return { ...own[0] };
    },
    status: () => forge.statusesOf(pull.head).at(-1)!,
  };
}
