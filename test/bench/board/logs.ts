import { randomUUID } from "node:crypto";
import { gzipSync } from "node:zlib";
import { readLog } from "@/core/readers/read-log";
import type { Run, Upload } from "@/core/schema/upload";
import { addressOf, runOf, uploadOf } from "../../app/uploads";
import { DISTINCT_BUGS, FORMATS } from "../large-logs";

const { head, report, tail } = FORMATS.memcheck;

/** A memcheck log of `reports` reports, with varying addresses and threads, from `bugs` kernels named after `name`. */
export function* logOf(name: string, bugs: number, reports = bugs) {
  yield Buffer.from(head);
  for (let start = 0; start < reports; start += 100) {
    const texts = Array.from({ length: Math.min(100, reports - start) }, (_, index) => {
      const [n, bug] = [start + index, (start + index) % bugs];
      return report(n * DISTINCT_BUGS + (bug % DISTINCT_BUGS)).replace("sweep_", `${name}${bug}_`);
    });
    yield Buffer.from(texts.join(""));
  }
  yield Buffer.from(tail(reports));
}

/** A run that shows this many bugs, each with its source lines. */
export async function runWith(name: string, bugs: number, more: Partial<Run> = {}) {
  const { sites } = await readLog(logOf(name, bugs));
  const lines = Array.from({ length: 13 }, (_, line) => `    field[index + ${line}] = weight * left + right;`);
  const places = new Map(sites.flatMap((site) => site.report.stacks[0].frames).map((frame) => [frame.line, frame]));
  const snippets = [...places.values()].map(({ file, line }) => {
    return { file: file!, path: "src/stencil.cu", firstLine: line! - 6, lines };
  });
  return runOf(sites, { snippets, machine: { host: "gpu-01", gpu: "NVIDIA H100", toolkit: "13.0" }, ...more });
}

/** The path and the request with which an agent sends these runs of a new commit. */
export function requestOf(project: string, runs: Run[], more: Partial<Upload> = {}) {
  const upload = uploadOf(project, runs, { commit: randomUUID(), ...more });
  const init = { method: "PUT", headers: { "content-encoding": "gzip" }, body: gzipSync(JSON.stringify(upload)) };
  return [addressOf(upload), init] as const;
}
