// Uploads for the board's tests, and the calls that send and list them.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Report, Site } from "@/core/schema/report";
import { type Receipt, receiptSchema, type Run, type Upload } from "@/core/schema/upload";
import type { Board } from "../support/board";

export const recording = (name: string) => readFileSync(join(import.meta.dirname, "../fixtures/recordings", name));

export const newSlug = () => `p-${randomUUID().slice(0, 8)}`;

/** An overrun in `kernel`, at a PC that follows from its line. */
export function fault(kernel: string, line = 10, count = 1, more: Partial<Report> = {}): Site {
  const frame = { function: `${kernel}(int*)`, file: "src/solver.cu", line, pc: `0x${(line * 16).toString(16)}` };
  const report: Report = {
    tool: "memcheck",
    kind: "out-of-bounds",
    severity: "error",
    message: "Invalid __global__ write of size 4 bytes",
    accesses: [{ direction: "write", space: "global", size: 4 }],
    stacks: [{ role: "device", label: "Device", frames: [frame] }],
    raw: `Invalid __global__ write of size 4 bytes at ${kernel} in src/solver.cu:${line}`,
    ...more,
  };
  return { report, count, consequences: [] };
}

/** An uninitialized read, told like `fault`. The tool lets its kernel go on, so it hides nothing behind it. */
export function flaw(kernel: string, line = 10, count = 1, more: Partial<Report> = {}): Site {
  const message = "Uninitialized __global__ memory read of size 4 bytes";
  const raw = `${message} at ${kernel} in src/solver.cu:${line}`;
  const accesses = [{ direction: "read" as const, space: "global", size: 4 }];
  return fault(kernel, line, count, { kind: "uninitialized-read", message, accesses, raw, ...more });
}

export function runOf(sites: Site[], more: Partial<Run> = {}): Run {
  const empty = { machine: {}, reasons: [], notes: [], snippets: [] };
  const startedAt = new Date().toISOString();
  return { target: "solver", tool: "memcheck", source: "run", startedAt, ...empty, sites, ...more };
}

export function uploadOf(project: string, runs: Run[], more: Partial<Upload> = {}): Upload {
  return { version: 1, id: randomUUID(), project, branch: "main", commit: "c1", pr: null, runs, ...more };
}

export const addressOf = ({ project, id }: Upload) => `/projects/${project}/uploads/${id}`;

export async function send(board: Board, upload: Upload): Promise<Receipt> {
  const { status, body } = await board.api("PUT", addressOf(upload), upload);
  if (status >= 300) throw new Error(`${status} ${JSON.stringify(body)}\n${board.output()}`);
  return receiptSchema.parse(body);
}

export async function list(board: Board, project: string, query = "") {
  const { status, body } = await board.api("GET", `/projects/${project}/findings?${query}`);
  if (status !== 200) throw new Error(`${status} ${JSON.stringify(body)}\n${board.output()}`);
  return body;
}
