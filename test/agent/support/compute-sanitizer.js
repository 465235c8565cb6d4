#!/usr/bin/env node
// A stand-in for compute-sanitizer, and so for the GPU. It runs the program for real and replays recorded logs.
//
// STAND_IN is JSON:
//   replay   a recording's name, several for several processes, or an object of those by tool;
//            a program's own STAND_IN_REPLAY comes first
//   status   the exit status, if not the program's
//   to       "stdout" to ignore --log-file, "literal" to leave %p unexpanded
//   cutText  keep only so many lines of the text
//   old      answer as release 2023.1 does
//   version  the release that it claims to be
//   lagMs    replay nothing, and print what the program asks for this much later: see late-sanitizer.js
//   calls    a file to which each call's arguments are appended
import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { runLate } from "./late-sanitizer.js";

const script = JSON.parse(process.env.STAND_IN ?? "{}");
const args = process.argv.slice(2);
const VALUED = ["tool", "log-file", "save", "padding", "print-limit", "target-processes", "launch-timeout"]
  .concat("destroy-on-device-error", "suppressions", "report-api-errors", "binary-patching")
  .concat("leak-check", "kernel-name", "error-exitcode", "kernel-name-exclude", "preload-library")
  .concat("track-stream-ordered-races", script.old ? "xml" : "strip-paths")
  .map((name) => `--${name}`);
const SWITCHES = ["--xml", "--force-blocking-launches"];

function quit(status, text) {
  (status === 0 ? console.log : console.error)(text);
  process.exit(status);
}

function readOptions() {
  const options = {};
  while (args[0]?.startsWith("-")) {
    const [name, inline] = args.shift().split(/=(.*)/);
    if (name in options && name !== "--kernel-name-exclude")
      quit(255, `option '${name}' cannot be specified more than once`);
    if (!SWITCHES.includes(name) && !VALUED.includes(name)) quit(255, `unrecognised option '${name}'`);
    const value = VALUED.includes(name) ? (inline ?? args.shift()) : true;
    options[name] = name in options ? `${options[name]},${value}` : value;
  }
  return options;
}

function recorded(name) {
  const file = new URL(`../../fixtures/recordings/${name}`, import.meta.url);
  return existsSync(file) ? readFileSync(file, "utf8") : "";
}

function write(pattern, pid, text) {
  writeFileSync(script.to === "literal" ? pattern : pattern.replace(/%[p%]/g, (c) => (c === "%p" ? pid : "%")), text);
}

function replay(options, name, pid) {
  const text = recorded(`${name}.log`).split("\n").slice(0, script.cutText).join("\n");
  if (script.to === "stdout") return process.stdout.write(text);
  write(options["--log-file"], pid, text);
  if (options["--xml"]) write(options["--save"], pid, recorded(`${name}.xml`));
}

if (args[0] === "--version")
  quit(0, `NVIDIA (R) Compute Sanitizer\nVersion ${script.version ?? (script.old ? "2023.1.1" : "2025.3.1.0")}`);
if (args[0] === "--help") quit(0, VALUED.map((name) => `  ${name} arg`).join("\n"));
if (script.calls) appendFileSync(script.calls, `${JSON.stringify(args)}\n`);

const options = readOptions();
if (script.lagMs) {
  const log = options["--log-file"].replace("%p", process.pid);
  process.exit(await runLate(args, log, options, script.lagMs));
}
const names = [
  process.env.STAND_IN_REPLAY ?? script.replay?.[options["--tool"]] ?? script.replay ?? "memcheck-clean",
].flat();
names.forEach((name, i) => replay(options, name, process.pid + i));

// As the real tool does, leave a launcher's descriptor open, and hide the status of a program that makes no CUDA call.
const stdio = [0, 1, 2];
if (process.env.PMI_FD) stdio[Number(process.env.PMI_FD)] = Number(process.env.PMI_FD);
if (process.env.STAND_IN_REPLAY === "memcheck-no-cuda") script.status = 255;

const { error, signal, status } = spawnSync(args[0], args.slice(1), {
  stdio: Array.from(stdio, (fd) => fd ?? "ignore"),
});
if (error) replay(options, "memcheck-missing-binary", process.pid);
if (signal === "SIGSEGV") replay(options, "memcheck-segv", process.pid);
process.exitCode = script.status ?? (signal ? constants.signals[signal] : (status ?? 1));
