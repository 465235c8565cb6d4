import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect } from "vitest";
import type { Frame, Report } from "@/core/schema/report";
import type { Receipt, Run } from "@/core/schema/upload";
import type { Board } from "../support/board";

export const recording = (name: string) => readFileSync(new URL(`../fixtures/recordings/${name}`, import.meta.url));

/** An overrun in a kernel with these frames. */
export function overrun(frames: Frame[], rest: Partial<Report> = {}): Report {
  return {
    tool: "memcheck",
    kind: "out-of-bounds",
    severity: "error",
    message: "Invalid __global__ write of size 4 bytes",
    accesses: [{ direction: "write", space: "global", size: 4 }],
    stacks: [{ role: "device", access: 0, label: "Device", frames }],
    raw: "========= Invalid __global__ write of size 4 bytes",
    ...rest,
  };
}

export const siteOf = (report: Report, count = 1) => ({ report, count, consequences: [] });

/** Uploads one run as the agent would, and gives the paths of its page and of its first finding's. */
export async function uploadRun(board: Board, project: string, run: Partial<Run>, branch = "main") {
  const id = randomUUID();
  const defaults = { target: "unit", tool: "memcheck", source: "run", machine: {}, reasons: [], notes: [] };
  const runs = [{ ...defaults, startedAt: new Date().toISOString(), sites: [], snippets: [], ...run }];
  const node = run.machine?.host && { name: run.machine.host, gpus: [run.machine.gpu ?? ""], agent: "0.1.0" };
  const upload = { version: 1, id, project, branch, commit: "4f2a91c07be3d15a", pr: null, node, runs };
  const { status, body } = await board.api("PUT", `/projects/${project}/uploads/${id}`, upload);
  expect(status, JSON.stringify(body)).toBeLessThan(300);
  const { runs: stored, findings } = body as Receipt;
  return { run: new URL(stored[0].url).pathname, finding: findings[0] ? new URL(findings[0].url).pathname : "" };
}

/** A race between a kernel and the host, with all that the agent records. */
export const STREAM_RACE: Partial<Run> = {
  target: "halo exchange",
  tool: "cusan",
  command: ["./halo", "--size", "64 x 64"],
  reproduce: ["./halo", "--size", "64 x 64"],
  directory: "build",
  durationMs: 1840,
  exit: { code: 66, signal: null },
  machine: { host: "node-7", gpu: "NVIDIA H100", driver: "580.95", toolkit: "13.0" },
  counters: { launches: 12_000, mpiCalls: 0 },
  notes: ["One call was not understood."],
  sites: [
    siteOf({
      tool: "cusan",
      kind: "host-race",
      severity: "error",
      message: "data race",
      accesses: [
        { direction: "read", size: 4, space: "pinned", actor: "main thread" },
        { direction: "write", size: 256, space: "pinned", stream: "stream 1", operation: "kernel fill, argument 1" },
      ],
      stacks: [
        {
          role: "host",
          access: 0,
          label: "Host",
          frames: [{ function: "main", file: "/ci/halo.cu", line: 13, pc: "0xf0b43" }],
        },
        { role: "host", access: 1, label: "Host", frames: [{ function: "main", file: "/ci/halo.cu", line: 12 }] },
        { role: "allocation", label: "Allocated", frames: [{ function: "main", file: "/ci/halo.cu", line: 11 }] },
      ],
      allocation: { name: "pinned memory", size: 256, relation: "inside", distance: 12 },
      hint: "Call cudaStreamSynchronize(stream) before the read.",
      raw: "WARNING: ThreadSanitizer: data race",
    }),
  ],
  snippets: [
    {
      file: "/ci/halo.cu",
      path: "src/halo.cu",
      firstLine: 10,
      lines: [
        "  int* host; // pinned",
        "  cudaMallocHost(&host, 256);",
        "  fill<<<1, 64, 0, stream>>>(host);",
        '  printf("%d", host[3]);',
      ],
    },
  ],
};
