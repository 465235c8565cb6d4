// The stand-in's live form. As the real tool does, it prints from a process of its own, some time after the fact.
// The program appends a line for each fault to the file in STAND_IN_QUEUE: "KERNEL CALLER COUNT", with CALLER as the
// host's stack has it. A kernel whose name starts with "fatal" destroys the context, and "sticky" is a call after that.
// Under initcheck each is an uninitialized read. One whose name starts with "tensor" is gone once its bytes are marked.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

function reportOf(tool, kernel, caller) {
  const stack = [
    "    Saved host backtrace up to driver entry point",
    `        Host Frame: ${caller} [0x9244] in tests`,
    "",
  ];
  if (kernel === "sticky") {
    const error = 'cudaErrorLaunchFailure (error 719) due to "unspecified launch failure"';
    return [`Program hit ${error} on CUDA API call to cudaDeviceSynchronize.`, ...stack];
  }
  if (tool === "initcheck") {
    const place = `    at ${kernel}(int *)+0x80 in ${kernel}.cu:13`;
    return ["Uninitialized __global__ memory read of size 4 bytes", place, "    Address 0x7fd723800000", ...stack];
  }
  return [
    "Invalid __global__ write of size 4 bytes",
    `    at ${kernel}(int *)+0x80 in ${kernel}.cu:13`,
    "    by thread (0,0,0) in block (0,0,0)",
    "    Access to 0x7fd723800000 is out of bounds",
    ...stack,
  ];
}

function isLeftOut(kernel, options) {
  if (kernel.startsWith("tensor") && options["--preload-library"]) {
    writeFileSync(process.env.CUSAN_MARKED, "");
    return true;
  }
  const filters = options["--kernel-name-exclude"]?.split(",") ?? [];
  const records = options["--suppressions"] ? readFileSync(options["--suppressions"], "utf8") : "";
  return (
    filters.some((filter) => `_Z${kernel.length}${kernel}Pi`.includes(filter.replace("kns=", ""))) ||
    records.includes(`<where><func>${kernel}</func></where>`)
  );
}

export async function runLate([program, ...args], log, options, lagMs) {
  const printLimit = Number(options["--print-limit"]);
  const queue = join(dirname(log), "queue");
  const print = (lines) => appendFileSync(log, lines.map((line) => `========= ${line}\n`).join(""));
  writeFileSync(queue, "");
  print(["COMPUTE-SANITIZER"]);
  let [taken, errors, isOver] = [0, 0, false];
  const child = spawn(program, args, { stdio: "inherit", env: { ...process.env, STAND_IN_QUEUE: queue } });
  const ended = once(child, "exit").finally(() => (isOver = true));
  for (let isLast = false; !isLast;) {
    isLast = isOver;
    const lines = readFileSync(queue, "utf8").split("\n").slice(taken, -1);
    taken += lines.length;
    await sleep(lagMs);
    for (const [kernel, caller, count] of lines.map((line) => line.split(" "))) {
      if (isLeftOut(kernel, options)) continue;
      for (let i = 0; i < Number(count); i++)
        if (++errors <= printLimit) print(reportOf(options["--tool"], kernel, caller));
    }
  }
  const [status, signal] = await ended;
  if (signal) print(["Error: process didn't terminate successfully"]);
  if (status !== 0) print(["Target application returned an error"]);
  print([`ERROR SUMMARY: ${errors} errors`]);
  if (errors > printLimit)
    print([`ERROR SUMMARY: ${errors - printLimit} errors were not printed. Use --print-limit option`]);
  return signal ? constants.signals[signal] : status;
}
