// A kernel's host stack is taken at its launch, so it tells the test however late the report comes.
import type { Frame, Report } from "../schema/report";
import { fileName } from "../base/symbols";

/** A test's name less its folder, its class and its parameters: all that a stack tells of it. */
export function bareNameOf(test: string): string | undefined {
  const python = /^(.*?\.py)::(?:[^:[]+::)*([^:[]+)/.exec(test);
  if (python) return `${fileName(python[1] ?? "")}::${python[2]}`;
  const [, suite = "", name, value] = /^(\w+(?:\/.+)?)\.(\w+)(\/\w+)?$/.exec(test) ?? [];
  // A suite is `Fixture`. It may have a prefix before it, and has its type behind it unless the test has a value.
  const parts = suite.split("/");
  return name && `${parts.at(value || parts.length === 1 ? -1 : -2)}.${name}`;
}

/** The function that holds a test's body. The instances of a parameterized or typed test share it. */
export function bodyOfTest(test: string): string | undefined {
  const name = bareNameOf(test);
  return name?.includes("::") ? name : name?.replace(".", "_");
}

/** The bare name of the test that has this body, if it is a test's and can be only one's. */
export function testOfBody(body: string): string | undefined {
  if (/^(?:test_.*|.*_test)\.py::test[\p{L}\w]*$/u.test(body)) return body;
  return /^[A-Za-z\d]+_[A-Za-z\d]+$/.test(body) ? body.replace("_", ".") : undefined;
}

function bodyOfFrame({ function: name, file }: Frame): string | undefined {
  if (file?.endsWith(".py")) return `${fileName(file)}::${name}`;
  return name?.includes("::TestBody") ? /(\w+)_Test(?:<.*>)?::TestBody/.exec(name)?.[1] : undefined;
}

/** The functions on a report's host stacks that may be a test's body, outermost first. */
export function bodiesOn({ kind, stacks }: Report): string[] {
  // Only a leak is the fault of whoever allocated.
  const own = stacks.filter(({ role }) => role === "host" || (role === "allocation" && kind.endsWith("leak")));
  return own.flatMap(({ frames }) => frames.toReversed().flatMap((frame) => bodyOfFrame(frame) ?? []));
}
