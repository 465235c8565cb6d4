import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import type { play } from "./promises";

const HISTORIES = 10_000;
const ROOT = join(import.meta.dirname, "../../..");

/** The promises with the model that they ask, as one module. With `from`, one file of the model has `to` in its place. */
async function load(file = "", from = "", to = ""): Promise<typeof play> {
  const mutate = ({ path }) => {
    const parts = readFileSync(path, "utf8").split(from);
    expect(parts, `${file} has "${from}" once`).toHaveLength(2);
    return { contents: parts.join(to), loader: "ts" as const };
  };
  const { outputFiles } = await build({
    ...{ entryPoints: [join(import.meta.dirname, "promises.ts")], alias: { "@": ROOT }, external: ["zod"] },
    ...{ bundle: true, write: false, format: "cjs", platform: "node", define: { "import.meta.dirname": '""' } },
    plugins: [
      { name: "break", setup: ({ onLoad }) => onLoad({ filter: new RegExp(`core/evidence/${file}\\.ts$`) }, mutate) },
    ],
  });
  const module = { exports: {} as { play: typeof play } };
  new Function("module", "require", outputFiles[0].text)(
    module,
    process.getBuiltinModule("module").createRequire(import.meta.url),
  );
  return module.exports.play;
}

test("the model keeps every promise in 10,000 histories of a team whose true bugs are known", async () => {
  const tally = (await load())(0, HISTORIES);
  expect(Object.keys(tally)).toHaveLength(26);
  expect(Object.entries(tally).filter(([, cases]) => cases < 10)).toEqual([]);
});

/** Where the search begins for the rules that few histories need. It goes through all of them either way. */
const START: Record<string, number> = {
  "seen wins for whatever branch": 950,
  "nor once fewer have seen it too": 870,
  "a launch of another size is no retry": 480,
  "nor one that a shard on another GPU took": 780,
  "nor one that such a shard skipped": 4750,
  "nor one that only another rank took": 570,
  "the tests of each sighting are owed": 2630,
  "also by a finding with no test": 9030,
  "a shard misses nothing that its filter left out": 8390,
  "only a later run is a retry": 350,
};

test.each([
  ["seen wins over a rerun", "judge", "if (trace.seenAt.has(step)) gone = undefined;", "if (!span) gone = undefined;"],
  ["seen wins for whatever branch", "judge", ' || run.role === "visitor"', ""],
  ["seen wins in a comparison", "checks", '.length > 0)) return "seen";', '.length > 1)) return "seen";'],
  ["a cut run rules out nothing", "run", "complete && !faulted", "!faulted"],
  ["a fault leaves the rest unchecked", "run", "complete && !faulted", "complete"],
  ["a check has all its ranks", "attempts", "absent.length === 0 && ", ""],
  ["every rank is whole", "attempts", "&& runs.every(isWhole)", "&& runs.some(isWhole)"],
  ["one rank's log does not answer for another's", "checks", "runs.length >= ranksOf(sighting)", "true"],
  ["fewer ranks do not answer for more", "checks", "(lead.rankCount ?? 1) >= (sighting.run.rankCount ?? 1)", "true"],
  ["nor once fewer have seen it too", "checks", ", ranksOf(sighting)]", "]"],
  ["a launch of another size is no retry", "attempts", "if (lead.rankCount !== run.rankCount) return false;", ""],
  ["a test that was skipped, failed or aborted is not checked", "witness", "|| clears(run, tests)", "|| true"],
  ["nor is one that was left out", "run", "!(leftOut && isAmong(leftOut, test))", "true"],
  ["nor one that is not among those taken", "run", "isAmong(only ?? [], test)", "true"],
  ["unless the same chose them", "run", "suite.selection !== undefined", "false"],
  ["and not another", "run", "suite.selection === earlier?.suite?.selection", "true"],
  ["nor one that was renamed and skipped", "witness", "isUnchecked(without(marks, former))", "false"],
  ["but one that was skipped all along is no other", "witness", "without(marks, former)", "marks"],
  ["a finding with no test owes those that ran", "witness", "without(missing, omitted) !== missing", "false"],
  ["also where a run names only those taken", "witness", "!peers.every((run) => tellsGone(run, witness))", "false"],
  ["nor one that no shard took", "checks", "!tookItsTests(some, sighting)", "false"],
  ["nor one that a shard on another GPU took", "checks", "[onItsGpu, able.flat()]", "[able.flat()]"],
  ["nor one that such a shard skipped", "checks", "[onItsGpu, able.flat()]", "[onItsGpu]"],
  [
    "nor one that only another rank took",
    "witness",
    "launches.flatMap((runs) => peersOf(runs, witness.run))",
    "launches.flat()",
  ],
  ["another rank may skip it", "witness", "(isWhole(run) && !peers.includes(run)) || ", ""],
  ["a finding's own tests are enough", "checks", "whole || (!needsWholeRun", "whole || (false"],
  ["but not with a rank missing", "checks", "absent.length === 0 && ", ""],
  ["nor for a leak", "checks", " || isToldAtExit(kind, tool)", ""],
  [
    "the tests of each sighting are owed",
    "judge",
    "joined(alike.map(({ witnesses }) => witnesses))",
    "alike[0].witnesses",
  ],
  ["and those of earlier ones that have not run since", "judge", "isClear(last) ? own :", "true ? own :"],
  ["also by a finding with no test", "checks", "takesTestsOf(launches, witness) ? []", "true ? []"],
  ["a fault excuses the test that it aborted", "accounted", "if (ending.suite?.uncleared) return ending.reasons;", ""],
  ["and no other of its suite", "accounted", "uncleared) return ending.reasons;", "uncleared) return [];"],
  ["a shard misses nothing that its filter left out", "checks", "lead.filtered || !sighting.scope.filtered", "true"],
  ["a check has all its shards", "checks", "(count === null", "(true"],
  ["a check is of the sighting's target", "checks", "[scope.target, ...heirs]", "[...heirs]"],
  ["a check is on the sighting's GPU", "scope", "check.gpu !== seen.gpu", "false"],
  ["a narrower check rules out nothing", "scope", "!leavesNothingOut(check, seen)", "false"],
  ["a check with the sighting's filter does", "scope", "seen.narrowing[name] === value", "false"],
  ["a check looks for that kind of bug", "needs", "stepOf(given) >= least", "true"],
  ["a flaky bug needs more checks", "watch", "if (misses === 0) return 1;", "return 1;"],
  ["the code's order counts, not the uploads'", "history", "a.at - b.at || a.id - b.id", "a.id - b.id"],
  ["a pull request is not the default branch", "place", "pr !== null || ", ""],
  ["nor is another branch", "place", "branch !== defaultBranch", "false"],
  ["nor are local changes", "place", 'if (isModified(origin)) return "draft";', ""],
  ["nor is a branch's name with no proof", "place", ' && proof !== "none"', ""],
  ["only a project with no commits goes by time", "place", " && !hadCommit", ""],
  ["only the default branch makes a finding known", "judge", 'onDefaultBranch && status !== "retired"', "true"],
  ["known is from an earlier revision", "known", "(from.revision, revision) < 0", "(from.revision, revision) <= 0"],
  ["an open finding is known", "known", "if (!end) return true;", "if (!end) return false;"],
  ["a fixed one is not", "known", "if (!end) return true;", "return true;"],
  [
    "a review alone makes nothing known",
    "known",
    "const span = spans?.at(-1);",
    'if (review !== "unreviewed") return true; const span = spans?.at(-1);',
  ],
  ["a review does not cover a later return", "known", "spans.length === 1 ||", "true ||"],
  [
    "a finding excuses no failing test",
    "accounted",
    "unexcused(ending).length === 0",
    'unexcused(ending).every(({ code }) => code === "program-failed")',
  ],
  ["nor the code behind a fault", "accounted", ": gapsOf(ending);", ": ending.reasons;"],
  ["only a later run is a retry", "attempts", "if (!runs.every((other) => startsAfter(other, run))) return false;", ""],
  [
    "green waits for shards",
    "commit",
    "[...missingShards(standing.filter(({ modified }) => !modified)), ...ranks]",
    "ranks",
  ],
  ["green waits for ranks", "commit", ", ...ranks]", "]"],
  ["green needs a run", "commit", "had?.length === 0 || ", ""],
  [
    "Coverage needs a whole check",
    "views",
    'whole.some((runs) => runs.length === 0)) return "partial";\n  return whole.flat().some(({ filtered }) => !filtered)',
    'false) return "partial";\n  return true',
  ],
])("without the rule that %s, a promise is broken", async (rule, file, from, to) => {
  const broken = await load(file, from, to);
  expect(() => [broken(START[rule] ?? 0, HISTORIES), broken(0, START[rule] ?? 0)]).toThrow(/breaks the promise/);
});
