import { existsSync } from "node:fs";
import { loadAddon } from "@/agent/shared/addon";
import { findInToolkit } from "@/agent/context/machine";
import { findExecutable } from "@/agent/shared/programs";
import { identifyRelease } from "@/agent/run/runners/sanitizer-release";
import { type Check, lacks, ok } from "./check";

const SANITIZER = "compute-sanitizer";

/** The first release of the tool in each major version of CUDA, newest first. */
const FIRST_RELEASES = [
  { cuda: 13, release: 2025.3 },
  { cuda: 12, release: 2022.4 },
  { cuda: 11, release: 2020.1 },
];

/** `driverCuda` is the newest CUDA that the driver runs. */
export async function checkSanitizer(needed: boolean, driverCuda: string | undefined): Promise<Check> {
  const bad = needed ? "failed" : "warning";
  const program = findInToolkit(SANITIZER);
  if (!program) {
    const fix = "Install the CUDA toolkit, or conda-forge's cuda-sanitizer-api; or set CUDA_HOME to where it is.";
    return lacks(SANITIZER, bad, "not on PATH or in the CUDA toolkit", fix);
  }
  const { version } = await identifyRelease(program);
  if (!version) return lacks(SANITIZER, bad, `${program} does not tell its version`, "Reinstall the CUDA toolkit.");

  const found = `${version} (${program})`;
  const itsCuda = FIRST_RELEASES.find(({ release }) => parseFloat(version) >= release)?.cuda ?? NaN;
  const driversCuda = parseInt(driverCuda ?? "");
  if (itsCuda > driversCuda) {
    const fix = `Upgrade the driver, or set CUDA_HOME and PATH to a toolkit of CUDA ${driversCuda}.`;
    return lacks(SANITIZER, bad, `${found} is of CUDA ${itsCuda}, and the driver runs ${driverCuda} at most`, fix);
  }
  if (itsCuda < driversCuda) {
    const detail = `${found} is of CUDA ${itsCuda}, older than the driver's ${driverCuda}, and may not know the GPU`;
    return lacks(SANITIZER, "warning", detail, `If runs end in tool-failed, use a toolkit of CUDA ${driversCuda}.`);
  }
  return ok(SANITIZER, found);
}

/** Where CuSan's runtime and ThreadSanitizer look. */
export function checkSymbolizer(needed: boolean): Check {
  const program = findExecutable("llvm-symbolizer") ?? ["/usr/bin/addr2line"].find(existsSync);
  if (program) return ok("symbolizer", program);
  const detail = "no llvm-symbolizer or addr2line, so CuSan's host frames would have no names or lines";
  return lacks("symbolizer", needed ? "failed" : "warning", detail, "apt-get install binutils");
}

export function checkAddon(): Check {
  if (loadAddon()) return ok("addon", "loaded");
  const detail = "not built for this machine, so runs have no build id and mangled names stay mangled";
  return lacks("addon", "warning", detail, "Install g++, then run npm run build:addon in a clone and pack it again.");
}
