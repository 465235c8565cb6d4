// The stand-in's live form. As the real tool does, it prints from a process of its own, some time after the fact.
// The program appends a line for each fault to the file in STAND_IN_QUEUE: "KERNEL CALLER COUNT", with CALLER as the
// host's stack has it. A kernel whose name starts with "fatal" destroys the context, and "sticky" is a call after that.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

function reportOf(kernel, caller) {
  const stack = [
    "    Saved host backtrace up to driver entry point",
    `        Host Frame: ${caller} [0x9244] in tests`,
    "",
  ];
  if (kernel === "sticky") {
    const error = 'cudaErrorLaunchFailure (error 719) due to "unspecified launch failure"';
    return [`Program hit ${error} on CUDA API call to cudaDeviceSynchronize.`, ...stack];
  }
  return [
    "Invalid __global__ write of size 4 bytes",
    `    at ${kernel}(int *)+0x80 in ${kernel}.cu:13`,
    "    by thread (0,0,0) in block (0,0,0)",
    "    Access to 0x7fd723800000 is out of bounds",
    ...stack,
  ];
}

export async function runLate([program, ...args], log, printLimit, lagMs) {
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
      for (let i = 0; i < Number(count); i++) if (++errors <= printLimit) print(reportOf(kernel, caller));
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
