// Whether a list of a suite's names a test: by itself, by a group that holds it, or as a stack would name it.
import { fileName } from "../base/symbols";
import { EVERY_TEST } from "../schema/suite";
import { bareNameOf } from "./on-stack";

const indexes = new WeakMap<readonly string[], { names: Set<string>; bare: Set<string | undefined> }>();

export function isAmong(list: readonly string[], test: string): boolean {
  let index = indexes.get(list);
  if (!index) indexes.set(list, (index = { names: new Set(list), bare: new Set(list.map(asOnStack)) }));
  const { names, bare } = index;
  return [test, ...groupsOf(test)].some((name) => names.has(name)) || bare.has(test) || bare.has(test.split("::")[0]);
}

/** A stack names a test with no folder, class or parameters, and that name stands for all of its instances. */
const asOnStack = (name: string): string | undefined => (name.endsWith(".py") ? fileName(name) : bareNameOf(name));

/** What may be skipped or left out, or fail to load, as a whole. Nothing then names the tests in it. */
export function groupsOf(test: string): string[] {
  const ends = test.includes(".py::") ? [...test.matchAll(/\/|::|\[.*/gs)] : [];
  return [EVERY_TEST, ...ends.map(({ index }) => test.slice(0, index))];
}
