import { spawnSync } from "node:child_process";
import type { Frame } from "@/core/schema/report";
import { addonPath, loadAddon } from "../shared/addon";

/** Each reference to an earlier part of a name can multiply its demangled length: 20 of them, by 1,500 at most. */
const BACK_REFERENCE = /[ST][0-9A-Z]{0,3}_/g;
const MOST_HARMLESS_REFERENCES = 20;
const LONGEST_NAME = 1 << 20;
const TIMEOUT_MS = 5000;

/** Reads names from standard input, and writes each at once, so that those before a time-out are kept. */
const DEMANGLER = `
  const fs = require("node:fs");
  const { demangle } = require(process.argv[1]);
  for (const name of JSON.parse(fs.readFileSync(0, "utf8"))) {
    const plain = demangle(name);
    process.stdout.write(JSON.stringify(plain.length > ${LONGEST_NAME} ? name : plain) + "\\n");
  }`;

const mayExplode = (name: string): boolean => (name.match(BACK_REFERENCE)?.length ?? 0) > MOST_HARMLESS_REFERENCES;

/** A few hundred bytes can stand for terabytes, and only a process can be stopped in the middle of a name. */
function demangleApart(names: string[]): Map<string, string> {
  if (names.length === 0) return new Map();
  const { stdout } = spawnSync(process.execPath, ["--input-type=commonjs", "-e", DEMANGLER, addonPath()], {
    input: JSON.stringify(names),
    encoding: "utf8",
    timeout: TIMEOUT_MS,
    killSignal: "SIGKILL",
    maxBuffer: 64 * LONGEST_NAME,
  });
  const lines = (stdout ?? "").split("\n").slice(0, -1);
  return new Map(lines.map((line, i) => [names[i] ?? "", JSON.parse(line) as string]));
}

/** Makes mangled names readable. One that stays mangled has the same identity. */
export function demangle(frames: Frame[]): void {
  const names = [...new Set(frames.flatMap((frame) => (frame.function?.startsWith("_Z") ? frame.function : [])))];
  const addon = names.length > 0 ? loadAddon() : null;
  if (!addon) return;
  const plain = demangleApart(names.filter(mayExplode));
  for (const name of names) if (!mayExplode(name)) plain.set(name, addon.demangle(name));
  for (const frame of frames) frame.function &&= plain.get(frame.function) ?? frame.function;
}
