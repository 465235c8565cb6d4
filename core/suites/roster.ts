// Which tests a run had, in six characters each: judging a finding compares those of every run since it was seen.
import { EVERY_TEST, type Suite } from "../schema/suite";
import { groupsOf } from "./among";
import { bareNameOf } from "./on-stack";

const WIDTH = 6;

/** The hashes of some names, sorted and joined. */
export type Marks = string;

export type Roster = {
  /** With the groups that hold them, and as a stack would name them. */
  ran: Marks;
  /** The tests and groups that it has, and did not check to their ends. */
  omitted: Marks;
};

/** FNV-1a. */
export function hashOf(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return ((hash >>> 0) % 36 ** WIDTH).toString(36).padStart(WIDTH, "0");
}

export const marksOf = (names: readonly string[]): Marks => [...new Set(names.map(hashOf))].sort().join("");

export function rosterOf({ ran, uncleared = [], leftOut = [], nameless }: Partial<Suite>): Roster | undefined {
  if (!ran) return undefined;
  const names = new Set(ran.flatMap((test) => [test, bareNameOf(test) ?? test, ...groupsOf(test)]));
  names.delete(EVERY_TEST);
  // Tests that were only counted go by their numbers, so that one fewer is missed, and one more is new.
  const numbered = (word: string, length = 0): string[] => Array.from({ length }, (_, n) => `\0${word} ${n}`);
  return {
    ran: marksOf([...names, ...numbered("ran", nameless?.ran)]),
    omitted: marksOf([...uncleared, ...leftOut, ...numbered("omitted", nameless?.omitted)]),
  };
}

function has(marks: Marks, mark: string): boolean {
  for (let low = 0, high = marks.length / WIDTH; low < high;) {
    const middle = (low + high) >> 1;
    const there = marks.slice(middle * WIDTH, (middle + 1) * WIDTH);
    if (there === mark) return true;
    if (there < mark) low = middle + 1;
    else high = middle;
  }
  return false;
}

/** Those that none of the others has. */
export function without(marks: Marks, others: readonly Marks[]): Marks {
  if (others.includes(marks)) return "";
  const rest: string[] = [];
  for (let at = 0; at < marks.length; at += WIDTH) {
    const mark = marks.slice(at, at + WIDTH);
    if (!others.some((other) => has(other, mark))) rest.push(mark);
  }
  return rest.join("");
}
