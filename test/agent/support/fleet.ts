import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Check } from "@/agent/cli/doctor/check";
import type { Run } from "@/core/schema/upload";
import { findProgram, NEEDS } from "@/test/support/needs";
import { CLI, gpuNode } from "./node";

/** Put before a command, these make the stand-in for compute-sanitizer replay a recording for it alone. */
export const FAULTY = "STAND_IN_REPLAY=memcheck-overrun";
export const HOST_ONLY = "STAND_IN_REPLAY=memcheck-no-cuda";

/** A node with a stand-in for nvidia-smi, `raceboard` on its PATH, and a journal that its programs write to. */
export function fleetNode(models = ["NVIDIA H100", "NVIDIA H100"], tree = "") {
  const node = gpuNode();
  const rows = models.map((model, i) => `${i}, GPU-${i}${i}${i}, ${model}, 9.0, 580.65`).join("\n");
  const smi = `case $1 in -L) echo '${tree}';; --query*) echo '${rows}';; *) echo '| CUDA Version: 13.0 |';; esac`;
  if (models.length > 0) node.write(join(node.bin, "nvidia-smi"), `#!/bin/sh\n${smi}\n`, 0o755);
  node.write(join(node.bin, "raceboard"), `#!/bin/sh\nexec node '${CLI}' "$@"\n`, 0o755);
  const journal = (node.env.JOURNAL = join(node.home, "journal"));
  const program = (name: string, body: string) => node.write(join(node.bin, name), `#!/bin/sh\n${body}\n`, 0o755);
  program("note", 'echo "$*" >>"$JOURNAL"');
  program("note-gpu", 'note "$1 on $CUDA_VISIBLE_DEVICES"');
  // Ends only once another program has noted the word, which proves that the two ran at once.
  program("await", 'until case $(cat "$JOURNAL" 2>/dev/null) in *"$1"*) ;; *) false;; esac; do sleep 0.05; done');

  const link = (...names: string[]) => names.forEach((name) => symlinkSync(findProgram([name])!, join(node.bin, name)));
  return {
    ...node,
    program,
    link,
    journal: () => (existsSync(journal) ? readFileSync(journal, "utf8").trim().split("\n") : []),

    /** Runs a list with these lines. */
    list(lines: string[], args: string[] = [], env: Record<string, string> = {}) {
      return node.raceboard(["run", "--targets", node.write("targets.txt", lines.join("\n")), ...args], { env });
    },

    /** Configures a real CMake project in `build`. */
    cmake(text: string, languages = "NONE") {
      node.write(
        "CMakeLists.txt",
        `cmake_minimum_required(VERSION 3.22)\nproject(p ${languages})\nenable_testing()\n${text}`,
      );
      execFileSync(NEEDS.CMake.path!, ["-S", ".", "-B", "build"], { cwd: node.cwd });
      link("ctest");
    },
  };
}

/** Each run's target, with "clean", "findings" or the codes of its reasons. */
export function outcomes(runs: Run[]) {
  const told = ({ sites, reasons }: Run) =>
    sites.length ? "findings" : reasons.map(({ code }) => code).join() || "clean";
  return Object.fromEntries(runs.map((run) => [run.target, told(run)]));
}

/** What `raceboard doctor --json` says, with the checks by name. */
export async function doctorOf(node: ReturnType<typeof fleetNode>, args: string[] = [], env = {}) {
  const { exitCode, stdout } = await node.raceboard(["doctor", "--json", ...args], { env });
  const { ready, checks }: { ready: boolean; checks: Check[] } = JSON.parse(String(stdout));
  const failed = checks.filter(({ status }) => status === "failed").map(({ name }) => name);
  return { exitCode, ready, failed, checks: Object.fromEntries(checks.map((check) => [check.name, check])) };
}
