// The options with which one command takes the place of a project's script for the sanitizers.
import { expect, test } from "vitest";
import { fleetNode } from "../support/fleet";

function project() {
  const node = fleetNode(["NVIDIA H100"]);
  node.sanitizer({ replay: { memcheck: "memcheck-clean", synccheck: "memcheck-clean" } });
  node.program("show", 'note "$RACEBOARD_TOOL $* $LIB_MEMCHECK_ON/$LIB_SYNCCHECK_ON"');
  return node;
}
const LIST = ["sort: show sort", "large_sort: show large", "debug: show debug"];

test("variables and the tool's own flags depend on the tool and on the target", async () => {
  const node = project();
  const { exitCode } = await node.list(LIST, [
    ...["--tool", "memcheck,synccheck", "--test-env", "LIB_%TOOL%_ON=1", "--test-arg", "~[no-%tool%]"],
    ...["--skip", "^debug$", "--skip", "racecheck,synccheck=large"],
    ...["--kernel-name-exclude", "kns=_no_%tool%", "--track-stream-ordered-races", "all"],
    ...["--tool-arg-for", "large=--track-stream-ordered-races=no"],
  ]);
  expect(exitCode).toBe(0);
  expect(node.journal().toSorted()).toEqual([
    "memcheck large ~[no-memcheck] 1/",
    "memcheck sort ~[no-memcheck] 1/",
    "synccheck sort ~[no-synccheck] /1",
  ]);
  const { runs, skipped } = node.lastUpload();
  const flags = runs.map(({ settings }) => [
    settings?.["kernel-name-exclude"],
    settings?.["track-stream-ordered-races"],
  ]);
  expect(flags).toEqual([
    ["kns=_no_memcheck", "all"],
    ["kns=_no_memcheck", "no"],
    ["kns=_no_synccheck", "all"],
  ]);
  expect(skipped).toHaveLength(3);
});

test.each([
  ["--skip", ".", "leaves no target"],
  ["--skip", "racechek=large", "with tools among"],
  ["--skip", "(", "Invalid regular expression"],
  ["--tool-arg-for", "large", "REGEX=FLAG"],
  ["--test-env", "NAME", "NAME=VALUE"],
])("%s %s is refused", async (option, value, words) => {
  const { exitCode, all } = await project().list(LIST, [option, value]);
  expect([exitCode, all]).toEqual([2, expect.stringContaining(words)]);
});
