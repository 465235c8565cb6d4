// Inputs that a careless pattern or loop takes quadratic time over. The time is CPU time, and only its growth counts.
import { test } from "vitest";
import { logOf, overrun } from "../core/logs";
import { checkGrowth } from "./checks";
import { TARGETS } from "./targets";

type Fill = (part: string) => string;

const inKernel = (kernel: string) => logOf(overrun({ kernel }));
const withLines = (lines: string) => logOf(overrun().toSpliced(-1, 0, ...lines.split("\n")));
const race = (body: string, margin = "") => `${margin}WARNING: ThreadSanitizer: data race\n${body}\n`;

const LOGS: Record<string, (fill: Fill) => string> = {
  "constructors of a long class": (fill) => inKernel(`_ZN${fill("a").length}${fill("a")}${fill("C1")}Ev`),
  "zeros in a literal": (fill) => inKernel(`_ZN1aIL1b${fill("0")}xEE`),
  "continuations of a host frame": (fill) => withLines(`Host Frame: f\n${fill("in a long path\n")}`),
  "a fiber's name with no end": (fill) => race(`  Thread T1 '${fill("stream")}`),
  "an access by nobody": (fill) => race(`  Read of size 4${fill(" by ")}`),
  "a long margin": (fill) => race(fill("    #0 f a.c:1\n"), fill("1x")),
  "an assert of many places": (fill) => `${fill("a:1: ")}block: [0,0,0], thread: [0,0,0] Assertion \`${fill("`")}`,
  "asserts that are none": (fill) => fill("a line that speaks of an Assertion\n"),
  "a path with no end": (fill) => `${fill("a:1")}: runtime error: ${fill("call to function ")}`,
  "a debugger's long frame": (fill) => `CUDA Exception: Warp Assert\n#0 ${fill(" (a) at b")}\n${fill("at a.cu:1\n")}`,
  "many stacks": (fill) => race(fill("Mutex M1\n#0 f\n")),
};

const pumping = (make: (fill: Fill) => string) => ({
  pumped: (length: number) => Buffer.from(make((part) => part.repeat(length / part.length))),
});

test.each(Object.entries(LOGS))("a log with %s takes linear time", (_, make) =>
  checkGrowth(TARGETS.text, pumping(make)),
);

const RULE_FILES: Record<string, (fill: Fill) => string> = {
  "a long comment over many rules": (fill) => fill("# why\n") + fill("race:a_function\n"),
  "many keys": (fill) => `rules:\n${fill("key:\n").replace(/:/g, (_, at) => `${at}:`)}`,
};

test.each(Object.entries(RULE_FILES))("a suppression file with %s takes linear time", (_, make) =>
  checkGrowth(TARGETS.suppressions, pumping(make)),
);
