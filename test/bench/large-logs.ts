import { closeSync, openSync, writeSync } from "node:fs";

export const DISTINCT_BUGS = 1000;

const hex = (n: number) => `0x${n.toString(16)}`;

function memcheckReport(n: number) {
  const bug = n % DISTINCT_BUGS;
  const base = 0x7f45aa800000 + (n % 4093) * 0x200;
  return `========= Invalid __global__ write of size 4 bytes
=========     at put_${bug % 50}(int *, int, int)+${hex(0xc0 + bug * 16)} in /builds/solver/src/stencil.cu:${13 + bug}
=========     by thread (${n % 1024},0,0) in block (${n >> 10},0,0)
=========     Access to ${hex(base + 512 + (n % 97) * 4)} is out of bounds
=========     and is ${(n % 97) * 4 + 1} bytes after the nearest allocation at ${hex(base)} of size 512 bytes
=========         Device Frame: sweep_${bug % 20}(int *, int)+0x90 in /builds/solver/src/stencil.cu:${2000 + (bug % 20)}
=========     Saved host backtrace up to driver entry point at kernel launch time
=========         Host Frame: solver::Grid::step(double) in /builds/solver/src/grid.cu:211 [0x8f12] in solver
=========         Host Frame: main in /builds/solver/src/main.cu:67 [0x93a8] in solver
========= 
`;
}

function tsanReport(n: number) {
  const bug = n % DISTINCT_BUGS;
  const address = hex(0x7f6979e00000 + n * 8);
  const frame = (i: number, name: string, line: number) =>
    `    #${i} ${name} /builds/solver/src/pool.cpp:${line}:9 (solver+${hex(0xf0000 + line * 7)}) (BuildId: 6312b9f4643666faba139ec0d1aaa6abf5f53c7b)`;
  return `==================
WARNING: ThreadSanitizer: data race (pid=${1000 + (n % 977)})
  Read of size 4 at ${address} by main thread:
${frame(0, `take_${bug % 50}(Queue&)`, 10 + bug)}
${frame(1, "main", 4000)}

  Previous write of size 8 at ${address} by thread T${1 + (n % 31)}:
${frame(0, `give_${bug % 20}(Queue&, int)`, 2000 + bug)}
${frame(1, "work(void*)", 3500)}

  Thread T${1 + (n % 31)} (tid=${n % 30000}, running) created by main thread at:
${frame(0, "main", 3990)}

SUMMARY: ThreadSanitizer: data race /builds/solver/src/pool.cpp:${10 + bug}:9 in take_${bug % 50}(Queue&)
==================
`;
}

export interface Format {
  head: string;
  report: (n: number) => string;
  tail: (count: number) => string;
}

export const FORMATS = {
  memcheck: {
    head: "========= COMPUTE-SANITIZER\n",
    report: memcheckReport,
    tail: (count: number) => `========= ERROR SUMMARY: ${count} errors\n`,
  },
  tsan: { head: "", report: tsanReport, tail: (count: number) => `ThreadSanitizer: reported ${count} warnings\n` },
};

/** Writes a log of about this size, with addresses and threads that vary, and returns its number of reports. */
export function writeLog(path: string, { head, report, tail }: Format, bytes: number) {
  const file = openSync(path, "w");
  let count = 0;
  for (let written = writeSync(file, head); written < bytes;) {
    written += writeSync(file, Array.from({ length: 1000 }, () => report(count++)).join(""));
  }
  writeSync(file, tail(count));
  closeSync(file);
  return count;
}
