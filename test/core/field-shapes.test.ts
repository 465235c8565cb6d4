/** Shapes that real logs have, and that the recordings do not. */
import { expect, test } from "vitest";
import { SiteCollector } from "@/core/identity/site-collector";
import { logOf, marked, overrun, place, read } from "./logs";

const HOST = "    Saved host backtrace up to driver entry point at error";
const calledAt = (line: number) => [HOST, `        Host Frame: main in app.cu:${line} [0x${line}0] in app`, ""];
const failed = (error: string, call: string, line: number) => [
  `Program hit ${error} due to "why" on CUDA API call to ${call}.`,
  ...calledAt(line),
];
const cleanBut = (...lines: string[]) => marked(["COMPUTE-SANITIZER", ...lines, "ERROR SUMMARY: 0 errors"]);

/** Each finding's kind and place, with the number of reports folded into it. */
async function findingsOf(log: string) {
  return (await read(log)).bugs.map(({ report, location, sites }) => [
    report.kind,
    place(location),
    sites.flatMap((site) => site.consequences).reduce((sum, { count }) => sum + count, 0),
  ]);
}

test.each([
  ["the tool doubts its results", cleanBut("Warning: Detected overflow of tracked barriers."), "tool-failed"],
  ["leaks are counted but not shown", cleanBut("LEAK SUMMARY: 64 bytes leaked in 2 allocations"), "reports-missing"],
  ["a race's last line is left", `SUMMARY: ThreadSanitizer: data race a.cpp:3 in f\n${cleanBut()}`, "reports-missing"],
])("a summary of no errors is not clean when %s", async (_, log, code) => {
  expect(await read(log)).toMatchObject({ outcome: "incomplete", codes: [code] });
});

test.each([
  [["Results", "    time: 3 ms"]],
  [["Error norms"]],
  [["LEAK SUMMARY: 0 bytes leaked in 0 allocations"]],
  [["Variable environment CUDA_COREDUMP_FILE is not supported by compute-sanitizer, clearing it."]],
])("%j does not spoil a clean log", async (lines) => {
  expect((await read(cleanBut(...lines))).outcome).toBe("clean");
});

test("an unknown report with no stack is kept if the summary counts it, or there is none", async () => {
  const report = ["Novel fault", "    in detail", ""];
  for (const log of [logOf(report), marked(report)]) expect(await findingsOf(log)).toEqual([["unknown", null, 0]]);
});

test("a program's heading takes neither the next report's stack nor the place of one that was not printed", async () => {
  const summary = ["ERROR SUMMARY: 5 errors", "ERROR SUMMARY: 4 errors were not printed. Use --print-limit"];
  const { reports } = await read(marked(["COMPUTE-SANITIZER", "Phase 1", ...overrun({ launch: 40 }), ...summary]));
  expect(reports.map(({ stacks }) => stacks.map(({ role }) => role))).toEqual([["device", "host"]]);
});

test("a report is found behind a program's unfinished progress bar", async () => {
  expect(await findingsOf(`[============>  ] 80% ${marked(overrun())}`)).toEqual([["out-of-bounds", "app.cu:10", 0]]);
});

test("an offset may follow its function after a colon", async () => {
  const { reports } = await read(logOf(overrun()).replace("+0x80", ":0x80"));
  expect(reports[0].stacks[0].frames).toEqual([{ function: "step(int *)", file: "app.cu", line: 10, pc: "0x80" }]);
});

test("a sticky error that is printed before its fault is still that fault's consequence", async () => {
  const sticky = failed("cudaErrorLaunchFailure (error 719)", "cudaMemcpy", 40);
  expect(await findingsOf(logOf(sticky, overrun(), sticky))).toEqual([["out-of-bounds", "app.cu:10", 2]]);
  expect(await findingsOf(logOf(sticky, sticky) + logOf(overrun()))).toEqual([
    ["api-error", "app.cu:40", 1],
    ["out-of-bounds", "app.cu:10", 0],
  ]);
});

test("an unknown error follows from a fault, and stands alone without one", async () => {
  const unknown = failed("cudaErrorUnknown (error 999)", "cudaFree", 40);
  expect(await findingsOf(logOf(overrun(), unknown))).toEqual([["out-of-bounds", "app.cu:10", 1]]);
  expect((await read(logOf(overrun(), unknown))).codes).toEqual(["context-lost"]);
  expect(await read(logOf(unknown))).toMatchObject({ complete: true, bugs: [{ count: 1 }] });
});

test("the driver's message belongs to the failed call beside it, unless it comes from elsewhere", async () => {
  const call = failed("cudaErrorInvalidValue (error 1)", "cudaMemcpy", 40);
  const said = "CUDA API Error: Copy is too large";
  for (const message of [[said], [said, ...calledAt(40)]]) {
    expect(await findingsOf(logOf(message, call))).toEqual([["api-error", "app.cu:40", 1]]);
    expect(await findingsOf(logOf(call, message))).toEqual([["api-error", "app.cu:40", 1]]);
  }
  expect(await findingsOf(logOf(call, [said, ...calledAt(70)]))).toHaveLength(2);
  expect(await findingsOf(logOf([said, ""]))).toEqual([["api-error", null, 0]]);
});

test("the sites of two processes' logs add up, with their consequences", async () => {
  const { sites } = await read(logOf(overrun(), failed("cudaErrorLaunchFailure (error 719)", "cudaFree", 40)));
  const collector = new SiteCollector();
  for (const site of [...sites, ...sites]) collector.merge(site);
  expect(collector.sites).toMatchObject([{ count: 2, consequences: [{ count: 2 }] }]);
});

test.each(["Kokkos::Impl::cuda_parallel_launch_local_memory", "at::native::vectorized_elementwise_kernel"])(
  "two faults in %s without lines are told apart by their launches",
  async (kernel) => {
    const fault = (functor: string, launch: number) =>
      overrun({ kernel: `void ${kernel}<${functor}>`, launch }).map((line) => line.replace(" in app.cu:10", ""));
    expect(await findingsOf(logOf(fault("Fill", 40), fault("Scale", 50)))).toEqual([
      ["out-of-bounds", "app.cu:40", 0],
      ["out-of-bounds", "app.cu:50", 0],
    ]);
  },
);

test("a report that has lost its first marker takes its own rank's line for its headline, whatever lies between", async () => {
  const log = [
    "[1,0]<stdout>:========= COMPUTE-SANITIZER",
    "[1,0]<stdout>:Invalid __global__ write of size 4 bytes",
    "[1,1]<stdout>:========= COMPUTE-SANITIZER",
    "[1,1]<stdout>:step 1",
    "[1,0]<stdout>:=========     at put(int *)+0xc0 in faults.cu:13",
  ];
  const { sites } = await read(log.join("\n"));
  expect(sites.map(({ report }) => report.message)).toEqual(["Invalid __global__ write of size 4 bytes"]);
});
