import { randomUUID } from "node:crypto";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { lineOf, replay } from "@/agent/delivery/journal";
import { uploadSchema } from "@/core/schema/upload";
import { runOf, uploadOf } from "@/test/app/uploads";
import { acknowledge, faultyBoard } from "./support/faulty-board";
import { fleetNode, outcomes } from "./support/fleet";

test("SIGKILL under the second tool loses nothing of the first", async () => {
  const node = fleetNode();
  node.sanitizer({ replay: { memcheck: "memcheck-api" } });
  node.program("tests", 'note run; case $(cat "$JOURNAL") in run?run) exec sleep 600;; esac');
  const agent = node.raceboard(["run", "--tool", "memcheck,racecheck", "--", "tests"], { detached: true });
  await expect.poll(node.journal, { timeout: 60_000 }).toHaveLength(2);
  process.kill(-agent.pid!, "SIGKILL");
  await agent;

  const board = await faultyBoard(acknowledge);
  expect((await node.raceboard(["upload"], { env: board.env })).exitCode).toBe(0);
  expect(board.requests.map(({ upload }) => upload.runs)).toMatchObject([
    [
      { tool: "memcheck", sites: [{}, {}], reasons: [] },
      { tool: "racecheck", reasons: [{ code: "interrupted" }] },
    ],
  ]);
  expect(node.spooled()).toEqual([]);
});

const waiting = (target: string) => runOf([], { target, reasons: [{ code: "interrupted", message: "" }] });
const begun = uploadOf("solver", ["a", "b", "c"].map(waiting), { id: randomUUID() });

test("a checkpoint that is cut at any byte keeps each run written before, and has one id for each state", () => {
  const kept = Buffer.concat([lineOf(begun), lineOf({ skip: { target: "a", tool: "memcheck" } })]);
  const last = lineOf({ run: runOf([], { target: "b" }) });
  const states = new Set<string>();
  for (let length = 0; length <= last.length; length++) {
    const { id, runs } = uploadSchema.parse(replay(Buffer.concat([kept, last.subarray(0, length)])));
    states.add(JSON.stringify([id, outcomes(runs)]));
  }
  const [before, after, ...others] = [...states].map((state) => JSON.parse(state));
  expect([before[1], after[1], others]).toEqual([
    { b: "interrupted", c: "interrupted" },
    { b: "clean", c: "interrupted" },
    [],
  ]);
  expect(new Set([begun.id, before[0], after[0]]).size).toBe(3);
});

test("a checkpoint of the first release, which is a plain upload, reads whole", () => {
  expect(replay(gzipSync(JSON.stringify(begun)))).toEqual(begun);
});
