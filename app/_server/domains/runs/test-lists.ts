// A suite's lists of tests may take megabytes, so long ones are stored apart from its run and read only to judge by.
import { createHash } from "node:crypto";
import { groupBy } from "@/core/base/group";
import type { Member } from "@/core/evidence/checks";
import type { Run } from "@/core/evidence/run";
import { EVERY_TEST, type Suite } from "@/core/schema/suite";
import { isAmong } from "@/core/suites/among";
import { rosterOf } from "@/core/suites/roster";
import type { Transaction } from "@/app/_server/platform/db";
import { slicesOf } from "@/app/_server/platform/pace";

/** As many stay with their run, which may be one of thousands that take a test each. */
const FEW_NAMES = 50;
const LISTS_A_STEP = 10;

type Lists = NonNullable<Run["suite"]>;

export interface StoredTests {
  /** As its run has it. With long lists, it clears no test until those are read. Equal lists have one `digest`. */
  suite?: Suite & Lists & { digest?: string };
  longLists?: Lists;
}

export function storedTests(told: Suite | undefined): StoredTests {
  if (!told) return {};
  const { ran = [], nameless, uncleared, leftOut, only, selection, ...counts } = told;
  const lists = { uncleared, leftOut, only, selection, roster: rosterOf(told) };
  const names = [ran, uncleared, leftOut, only].reduce((sum, list) => sum + (list?.length ?? 0), 0);
  if (names + (nameless?.ran ?? 0) + (nameless?.omitted ?? 0) <= FEW_NAMES) return { suite: { ...counts, ...lists } };
  const digest = createHash("sha256").update(JSON.stringify(lists)).digest("base64");
  return { suite: { ...counts, uncleared: uncleared && [EVERY_TEST], only: [], digest }, longLists: lists };
}

export async function storeTestLists(tx: Transaction, runs: { id: number; tests: StoredTests }[]): Promise<void> {
  const rows = runs.flatMap(({ id, tests: { longLists } }) => (longLists ? { runId: id, lists: longLists } : []));
  for (const data of slicesOf(rows, LISTS_A_STEP)) await tx.runTests.createMany({ data });
}

/** Gives the runs what their lists say of these findings' tests. */
export async function readTestLists(
  tx: Transaction,
  runs: Pick<Run, "id" | "suite">[],
  families: { members: Member[] }[],
): Promise<void> {
  const members = families.flatMap((family) => family.members);
  const wanted = [...new Set(members.flatMap(({ tests }) => Object.values(tests ?? {}).flatMap((own) => own ?? [])))];
  const narrow = (list: string[] | undefined): string[] | undefined =>
    list && list.length > wanted.length ? wanted.filter((test) => isAmong(list, test)) : list;
  const byDigest = groupBy(runs, ({ suite }) => (suite as StoredTests["suite"])?.digest);
  byDigest.delete(undefined);
  const byFirst = new Map([...byDigest.values()].map((alike) => [alike[0]!.id, alike]));
  for (const ids of slicesOf([...byFirst.keys()], LISTS_A_STEP)) {
    for (const { runId, lists } of await tx.runTests.findMany({ where: { runId: { in: ids } } })) {
      const { uncleared, leftOut, only, ...rest } = lists as Lists;
      const suite = { ...rest, uncleared: narrow(uncleared), leftOut: narrow(leftOut), only: narrow(only) };
      for (const run of byFirst.get(runId) ?? []) run.suite = suite;
    }
  }
}
