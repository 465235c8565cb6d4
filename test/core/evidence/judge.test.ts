import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Checks } from "@/core/evidence/checks";
import { History, type PlacedRun } from "@/core/evidence/history";
import { judge, lastGood, type Retirement, turnsOf } from "@/core/evidence/judge";
import { cleanChecksNeeded, newWatch } from "@/core/evidence/watch";
import type { Kind } from "@/core/schema/kinds";
import { runOf } from "./runs";

type Told = Partial<PlacedRun> & { commit: number; saw?: boolean };

const SEEDED = { seed: 5, numRuns: 300 };

function historyOf(told: Told[], kind: Kind = "out-of-bounds") {
  const runs = told.map((run, id) => runOf(id, { role: "own", revision: { id: run.commit, at: run.commit }, ...run }));
  const runIds = runs.filter(({ saw }) => saw).map(({ id }) => id);
  return [[{ kind, hostEnd: false, tools: ["memcheck"], runIds }], new History(runs)] as [
    Parameters<typeof judge>[0],
    History,
  ];
}

/** One commit for each word, and one run for each letter: X saw the bug, and a dot did not. */
const story = (text: string, more: Partial<Told> = {}): Told[] =>
  text.split(" ").flatMap((word, commit) => [...word].map((letter) => ({ commit, saw: letter === "X", ...more })));

const statusOf = (told: Told[], kind?: Kind) => judge(...historyOf(told, kind)).status;

describe("a finding's status", () => {
  it.each([
    ["X X", "open", "while it shows"],
    ["X X .", "fixed", "after one clean run, if it always showed"],
    [". . X .", "fixed", "whatever was clean before it came"],
    ["X . X", "regressed", "when it returns"],
    ["X . . . . . . . . X .", "fixed", "again after one run, if it regressed once"],
    ["X . X . X .", "regressed", "after one clean run, if it keeps returning"],
    ["X.", "open", "when the same commit is clean another time"],
    ["X. . . . .", "open", "after four clean runs, if it showed half the time"],
    ["X. . . . . .", "fixed", "after five"],
    ["X. .....", "fixed", "after five of one commit"],
    ["X .X", "open", "when the commit that seemed to fix it shows it"],
  ])("%s is %s %s", (text, status) => {
    expect(statusOf(story(text))).toBe(status);
  });

  it.each<[string, Partial<Told>]>([
    ["is incomplete", { complete: false }],
    ["is filtered", { filtered: true }],
    ["has a fault of its own", { faulted: true }],
    ["is one rank of two", { rankIndex: 0, rankCount: 2 }],
    ["has uncommitted changes", { role: "draft" }],
    ["is another branch's", { role: "visitor" }],
    ["names no tool", { tool: null }],
    ["is of another tool", { tool: "racecheck" }],
    ["is of another target", { target: "other" }],
    ["is on another kind of GPU", { gpu: "A100" }],
    ["is on an unknown GPU", { gpu: null }],
    ["is of an older commit", { commit: -1 }],
  ])("stays open after a clean run that %s", (_, run) => {
    expect(statusOf([...story("X"), { commit: 1, ...run }])).toBe("open");
  });

  it("waits for every target and GPU that saw it", () => {
    const told = [...story("X ."), ...story("X", { gpu: "A100" }), ...story("X", { target: "other" })];
    told.push({ commit: 2, gpu: "A100" });
    expect(statusOf(told)).toBe("open");
    expect(statusOf([...told, { commit: 3, target: "other" }])).toBe("fixed");
  });

  describe("in shards", () => {
    const shard = (shardIndex: number, shardCount = 2) => ({ shardIndex, shardCount });
    const shared = [...story("X", shard(1)), ...story(".", shard(2))];
    const next = (...runs: Partial<Told>[]) => runs.map((run) => ({ commit: 1, ...run }));

    it.each<[string, string, Partial<Told>[]]>([
      ["open", "another shard alone", [shard(2)]],
      ["open", "another shard, when its own ran only other targets", [shard(2), { ...shard(1), target: "io" }]],
      ["open", "another shard, when its own crashed", [shard(2), { ...shard(1), complete: false }]],
      ["open", "its own shard alone, as its test may have moved", [shard(1)]],
      ["fixed", "both shards, as the other's clean run was no miss", [shard(1), shard(2)]],
      ["fixed", "both, the other on another GPU", [shard(1), { ...shard(2), gpu: "A100" }]],
      ["open", "both, its own on another GPU", [{ ...shard(1), gpu: "A100" }, shard(2)]],
      ["fixed", "an unsharded run", [{}]],
      ["open", "two of three new shards", [shard(1, 3), shard(2, 3), { ...shard(3, 3), complete: false }]],
      ["fixed", "all three new shards", [shard(1, 3), shard(2, 3), shard(3, 3)]],
    ])("is %s after %s", (status, _, runs) => {
      expect(statusOf([...shared, ...next(...runs)])).toBe(status);
    });

    it("follows a target that moved to another shard, once all have reported", () => {
      const moved = [...story("X", shard(1)), ...next(shard(2))];
      expect([statusOf(moved), statusOf([...moved, ...next({ ...shard(1), target: "io" })])]).toEqual([
        "open",
        "fixed",
      ]);
    });
  });

  it("takes the logs of one import as one attempt", () => {
    const ranks = story("X.", { uploadId: 100 });
    const next = { commit: 1, uploadId: 101 };
    expect(statusOf([...ranks, next, next])).toBe("fixed");
    expect(statusOf([...ranks, next, { ...next, complete: false }])).toBe("open");
  });

  it("is not fixed by fewer ranks than saw it, and those are no misses", () => {
    const launch = (commit: number, rankCount: number, saw = false) =>
      Array.from({ length: rankCount }, (_, rankIndex) => ({ commit, rankIndex, rankCount, saw }));
    const seen = [...launch(0, 4, true), ...launch(0, 2)];
    const next = [[{ commit: 1 }], launch(1, 2), [{ commit: 1, logName: "rank0.log" }], launch(1, 4), launch(1, 8)];
    expect(next.map((runs) => statusOf([...seen, ...runs]))).toEqual(["open", "open", "open", "fixed", "fixed"]);
  });

  describe("in a suite", () => {
    /** A commit for each list of the tests that did not run, and for each member the tests that saw it at each. */
    function statusAfter(uncleared: string[][], ...members: string[][][]) {
      const [[member], history] = historyOf(
        uncleared.map((tests, commit) => ({ commit, suite: { uncleared: tests }, complete: !tests.includes("Fails") })),
      );
      const saw = (tests: string[][]) => ({ ...member, runIds: [...tests.keys()], tests: { ...tests } });
      return judge(members.map(saw), history).status;
    }

    it("waits for the tests of each finding that was merged into it", () => {
      expect(statusAfter([[], ["B"]], [["A"]], [["B"]])).toBe("open");
      expect(statusAfter([[], ["Fails"]], [["A"]], [[]])).toBe("open");
      expect(statusAfter([[], ["Fails"]], [["A"]], [["B"]])).toBe("fixed");
    });

    it("is not fixed by the log of a program that never had its test, beside that of the one which skips it", () => {
      const logs = (commit: number, leftOut: string[]) => [
        { commit, uploadId: -commit, logName: "fft.log", suite: { leftOut } },
        { commit, uploadId: -commit, logName: "blas.log", suite: { leftOut: [] } },
      ];
      const statuses = [["A"], []].map((leftOut) => {
        const [[member], history] = historyOf([...logs(1, []), ...logs(2, leftOut)]);
        return judge([{ ...member, runIds: [0], tests: { 0: ["A"] } }], history).status;
      });
      expect(statuses).toEqual(["open", "fixed"]);
    });

    it("waits for a test that saw it and has been skipped since, while another went on seeing it", () => {
      const seen = [["A", "B"], ["A"]];
      expect(statusAfter([[], ["B"], ["B"]], seen)).toBe("open");
      expect(statusAfter([[], ["B"], []], seen)).toBe("fixed");
      expect(statusAfter([[], [], ["B"]], seen)).toBe("fixed");
    });
  });

  it("is not regressed by someone's local changes, but a bug seen only in those can be fixed", () => {
    expect(statusOf([...story("X ."), { commit: 2, saw: true, role: "draft" }])).toBe("fixed");
    expect(statusOf([{ commit: 0, saw: true, role: "draft" }, { commit: 1 }])).toBe("fixed");
  });

  it("asks more of a sampling detector, even if it never missed", () => {
    const cusan = { tool: "cusan", settings: { kernels: "sample" } };
    expect(statusOf(story("X ....", cusan), "kernel-race")).toBe("open");
    expect(statusOf(story("X .....", cusan), "kernel-race")).toBe("fixed");
    expect(statusOf(story("X .", { ...cusan, settings: { kernels: "exact" } }), "kernel-race")).toBe("fixed");
  });

  it("names the last good and the first bad commit of the latest regression", () => {
    const history = historyOf([...story("X . ."), { commit: 3, complete: false }, { commit: 4, saw: true }]);
    const judgement = judge(...history);
    expect([lastGood(judgement, ...history)?.id, judgement.spans.at(-1)?.from.revision.id]).toEqual([2, 4]);
  });

  it("keeps the hit rate of a finding of the first release, and learns its job's filter", () => {
    const job = { target: "fft/tests", formerTarget: "tests", narrowing: { GTEST_FILTER: "-Slow.*" }, filtered: true };
    const old = story("X.", { target: "tests", narrowing: null });
    expect(statusOf([...old, ...story(" X ..", job)])).toBe("open");
    expect(statusOf([...old, ...story(" X ...", job)])).toBe("fixed");
  });

  it("dates no turn before the one that it follows", () => {
    const told = [
      { commit: 1, startedAt: 10 },
      { commit: 0, saw: true, startedAt: 20 },
    ];
    expect(turnsOf(judge(...historyOf(told)).spans)).toMatchObject([
      { type: "opened", at: 20 },
      { type: "fixed", at: 20 },
    ]);
  });

  describe("once a GPU is retired", () => {
    const retired = (told: Told[], at = 100) =>
      judge(...historyOf(told), [{ kind: "gpu", name: "A100", at } as Retirement]);
    const old = story("X", { gpu: "A100" });

    it("closes on the others that saw it, after its last sighting", () => {
      expect(retired([...old, ...story("X .")]).status).toBe("fixed");
      expect(retired([...story("X  X", { gpu: "A100" }), ...story("X . ")]).spans).toEqual([
        { from: expect.anything() },
      ]);
    });

    it("is not fixed if no other did", () => {
      expect(retired([...old, ...story(". .")]).status).toBe("retired");
    });

    it("is open again if that GPU sees it after all", () => {
      expect(retired([...old, { commit: 1, gpu: "A100", saw: true, startedAt: 9 }], 5).status).toBe("open");
    });
  });
});

describe("for any history", () => {
  const run = fc.record({
    commit: fc.nat(6),
    saw: fc.boolean(),
    target: fc.constantFrom("a", "a", "b"),
    gpu: fc.constantFrom("H100", "H100", "A100", null),
    complete: fc.constantFrom(true, true, true, false),
  });
  const histories = fc.array(run, { maxLength: 25 });
  const verdictOf = (told: Told[]) => {
    const { status, spans, watches } = judge(...historyOf(told));
    return {
      status,
      spans: spans.map(({ from, end }) => [from.revision, end?.gone.revision, end?.fixed.revision]),
      watches: watches
        .map(({ sighting: { scope }, ...counts }) => JSON.stringify([scope.target, scope.gpu, counts]))
        .sort(),
    };
  };

  it("the order of the uploads does not matter", () => {
    const shuffled = histories.chain((told) =>
      fc.tuple(fc.constant(told), fc.shuffledSubarray(told, { minLength: told.length })),
    );
    fc.assert(
      fc.property(shuffled, ([a, b]) => void expect(verdictOf(b)).toEqual(verdictOf(a))),
      SEEDED,
    );
  });

  it("runs that are no evidence change nothing", () => {
    const flaw = fc.constantFrom<Partial<Told>>(
      { complete: false },
      { filtered: true },
      { modified: true },
      { tool: null },
    );
    fc.assert(
      fc.property(histories, run, flaw, (told, extra, flawed) => {
        expect(verdictOf([...told, { ...extra, saw: false, ...flawed }])).toEqual(verdictOf(told));
      }),
      SEEDED,
    );
  });

  it("at the newest commit, seeing an unfixed finding or missing a fixed one changes no status, so ingest may skip them", () => {
    fc.assert(
      fc.property(histories, run, (told, extra) => {
        const before = statusOf(told);
        expect(statusOf([...told, { ...extra, commit: 6, saw: before !== "fixed" }])).toBe(before);
      }),
      SEEDED,
    );
  });

  it("a flaky bug that is still there passes for fixed at most one time in twenty", () => {
    const sighting = new Checks([]).sightingBy(runOf(0), { kind: "shared-race", hostEnd: false });
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 500 }), fc.integer({ min: 1, max: 500 }), (hits, misses) => {
        const needed = cleanChecksNeeded({ ...newWatch(sighting), hits, misses });
        expect((misses / (hits + misses)) ** needed).toBeLessThanOrEqual(0.05 + 1e-12);
      }),
      SEEDED,
    );
  });
});
