import { MOST_NAMES, type TestLists } from "../schema/suite";
import { hashOf } from "./roster";

const both = (a: string[] = [], b: string[] = []): string[] => [...new Set([...a, ...b])].slice(0, MOST_NAMES);

/** For a script that starts several frameworks: the lists of the one that was followed, and those of its output. */
export function together(followed: TestLists, read: TestLists): TestLists {
  const lists = { ...followed, ran: both(followed.ran, read.ran), leftOut: both(followed.leftOut, read.leftOut) };
  const selections = [followed, read].flatMap(({ only, selection }) => (only ? [selection] : []));
  if (selections.length === 0) return { ...lists, nameless: read.nameless };
  const selection = selections.every(Boolean) ? hashOf(selections.join()) : undefined;
  return {
    ...lists,
    nameless: read.nameless,
    only: both(followed.only ?? followed.ran, read.only ?? read.ran),
    selection,
  };
}

/** For a run of which no test is known to have been checked to its end. They still say which tests there were. */
export const inDoubt = ({ uncleared, ...lists }: TestLists): TestLists => ({
  ...lists,
  leftOut: both(lists.leftOut, uncleared),
});
