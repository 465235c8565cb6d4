import fc from "fast-check";
import { expect, test } from "vitest";
import { excerptOf } from "@/app/_components/report/excerpt";
import { foldFrames } from "@/app/_components/report/fold-frames";
import { highlight } from "@/app/_components/report/highlight";
import { indexSnippets } from "@/core/identity/snippets";

const own = (line = 1) => ({ function: "step", file: "solver.cu", line });
const cub = () => ({
  function: "cub::ThreadLoad",
  file: "/usr/local/cuda/include/cub/thread/thread_load.cuh",
  line: 9,
});

test("neighbouring library frames fold together, but never the frame whose source is shown", () => {
  const frames = [cub(), cub(), own(), own(), cub(), cub(), cub()];
  const depths = (keep: (typeof frames)[number] | null) =>
    foldFrames(frames, keep).map((group) => group.frames.map(({ depth }) => depth));
  expect(depths(null)).toEqual([[0, 1], [2], [3], [4, 5, 6]]);
  expect(depths(frames[4])).toEqual([[0, 1], [2], [3], [4], [5, 6]]);
  expect(foldFrames(frames, null)[0].libraries).toEqual(["CUB"]);
});

test("an excerpt is the lines around the frame, as far as the snippet has them", () => {
  const lines = Array.from({ length: 30 }, (_, index) => `line ${index + 10}`);
  const snippets = indexSnippets([{ file: "solver.cu", path: "src/solver.cu", firstLine: 10, lines }]);
  expect(excerptOf(own(20), snippets)).toMatchObject({ firstLine: 15, markedLine: 20, lines: lines.slice(5, 16) });
  expect(excerptOf(own(11), snippets)).toMatchObject({ firstLine: 10, lines: lines.slice(0, 7) });
  expect(excerptOf(own(40), snippets)).toBeNull();
});

test("CUDA's own words are keywords", () => {
  const [tokens] = highlight("a.cu", ["__shared__ int tile[4];"]);
  expect(tokens[0]).toMatchObject({ content: "__shared__", types: expect.arrayContaining(["keyword"]) });
});

test("colouring keeps every line's text and place", () => {
  const piece = fc.constantFrom("/*", "*/", '"', "'", "\\", "#if ", "//", "<<<", "x", " ", 'R"(', '"""', "é");
  const lines = fc.array(fc.string({ unit: piece }), { minLength: 1 });
  fc.assert(
    fc.property(fc.constantFrom("a.cu", "a.py", "a.jl"), lines, (path, given) => {
      expect(highlight(path, given).map((line) => line.map(({ content }) => content).join(""))).toEqual(given);
    }),
    { seed: 1 },
  );
});
