import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { constants } from "node:os";
import { join } from "node:path";
import type { Reason } from "@/core/schema/upload";
import type { RunTool } from "@/core/schema/vocabulary";
import { findInToolkit } from "@/agent/context/machine";
import { causeOf } from "@/agent/shared/exit";
import { readPart } from "@/agent/shared/files";
import { shell } from "@/agent/shared/process/shell";
import { sanitizerVariables, variablesInCommand } from "../scope/narrowing";
import { tell } from "@/agent/shared/terminal";
import { withoutSites } from "./floods";
import { allocatorRetry, poolNotes, poolSettings, watchesAllocations } from "./memory-pools";
import type { Detection, Runner } from "./runner";
import type { Exit, Output } from "@/agent/shared/process/ending";
import { findFlag, type Flag, narrowingOf, parseFlags, settingsOf, withDefaults } from "./sanitizer-flags";
import { copyLogs, type Found, isFlooded, logPatterns, readLogs } from "./sanitizer-logs";
import { identifyRelease, type Release } from "./sanitizer-release";
import { lackNotes, markedFile, untilManyUnwritten, withMarks } from "./tensor-copies";

const TOOL_MISSING: Reason = {
  code: "tool-missing",
  message: "compute-sanitizer is not on PATH or in the CUDA toolkit. Install the toolkit, or set CUDA_HOME to it.",
};
const FILE_FLAGS = ["--log-file", "--save", "--xml"];
/** A shell reports a signal as this plus its number; the tool, as the bare number. */
const SHELL_SIGNAL_BASE = 128;
/** The tool exits 255 for a program that makes no CUDA call, whatever the program's status, so a shell notes that. */
const NOTE_STATUS = ["-c", '"$@"; status=$?; echo $status >"$0"; exit $status'];
const STATUS_FILE = "status";

export function computeSanitizerRunner(tool: Exclude<RunTool, "cusan">): Runner {
  return async (request) => {
    const { command, toolArgs, scratch, cwd, environment = process.env, needsStatus, remedies = {} } = request;
    const program = findInToolkit("compute-sanitizer");
    if (!program) return { refused: TOOL_MISSING };
    const release = await identifyRelease(program);

    const given = withDefaults(tool, parseFlags(toolArgs).flags, release);
    const checks = given.filter(({ name }) => !FILE_FLAGS.includes(name));
    const flags = request.isHidden ? checks : given;
    const marks = tool === "initcheck" ? remedies.marksTensorCopies : undefined;
    const marking = marks && marks !== "soon" ? await withMarks(checks, request) : undefined;
    const isMarking = Array.isArray(marking);
    if (marking && !isMarking && marks === "now") return marking;
    const remedied = await withoutSites(isMarking ? marking : checks, remedies.without ?? [], scratch, cwd);
    const argsOf = (some: Flag[]): string[] => ["--tool", tool, ...some.flatMap(({ words }) => words)];
    const programs = { ...environment, ...variablesInCommand(command) };
    const { env, narrowing: pools } = poolSettings(tool, programs);
    const variables = { ...sanitizerVariables(programs), ...pools };
    const narrowing = { ...narrowingOf(checks, cwd), ...variables };
    // Of the pools' variables, a person needs only those that the program may read.
    const needed = Object.entries(env).filter(([name]) => runsPython(command) && !name.startsWith("GTEST_"));
    const assignments = [...needed, ...Object.entries(variables)].map((pair) => pair.join("="));
    // Otherwise the tool would check the shell, and not the program.
    const followsChildren = findFlag(flags, "--target-processes")?.value !== "application-only";
    // With --error-exitcode, a known leak would hide the status of tests that fail.
    const isHidden = needsStatus || findFlag(flags, "--error-exitcode");
    const noting = isHidden && followsChildren ? [...shell(), ...NOTE_STATUS, join(scratch, STATUS_FILE)] : [];
    const printLimit = Number(findFlag(flags, "--print-limit")?.value ?? 0);
    const pooled = new Set<string>();
    return {
      argv: [program, ...argsOf(remedied), ...fileArgs(flags, scratch, release), ...noting, ...command],
      env: { ...env, ...(isMarking && { CUSAN_MARKED: markedFile(scratch) }) },
      programExit: async (exit) => ({ ...exit, code: (await notedStatus(scratch)) ?? exit.code }),
      reproduce: [
        ...(assignments.length > 0 ? ["env", ...assignments] : []),
        "compute-sanitizer",
        ...argsOf(checks),
        ...command,
      ],
      onMappings: watchesAllocations(tool) ? (text) => poolNotes(text).forEach((note) => pooled.add(note)) : undefined,
      untilPointless: marks === "soon" ? (over) => untilManyUnwritten(request, printLimit, over) : undefined,
      async collect(exit, output) {
        const logs = await readLogs(scratch, output);
        const found = await collect(logs, flags, scratch, exit, output);
        const hasFailed = found.reasons.length > 0 && !exit.stoppedBy;
        return {
          ...found,
          notes: [...found.notes, ...pooled, ...(marking && !isMarking ? lackNotes(found.sites, marking.refused) : [])],
          retry: hasFailed ? await allocatorRetry(env, output) : undefined,
          isFlooded: isFlooded(logs, printLimit),
          hasMarked: existsSync(markedFile(scratch)),
          toolVersion: release.version,
          narrowing,
          settings: settingsOf(tool, checks, release),
        };
      },
    };
  };
}

async function notedStatus(scratch: string): Promise<number | undefined> {
  const text = await readFile(join(scratch, STATUS_FILE), "utf8").catch(() => "");
  return text.trim() ? Number(text) : undefined;
}

const runsPython = (command: readonly string[]): boolean =>
  command.some((word) => /(?:^|\/)(?:python[\d.]*|py\.?test(?:-[\d.]+)?|torchrun)$|\.py$/.test(word));

/** The tool writes one saved file, so the user's --save takes the XML's place. */
function fileArgs(flags: Flag[], scratch: string, release: Release): string[] {
  const { text, xml } = logPatterns(scratch);
  const save = findFlag(flags, "--save");
  if (save) return ["--log-file", text, ...(findFlag(flags, "--xml")?.words ?? []), ...save.words];
  return ["--log-file", text, ...(release.knows("--xml") ? [...release.xmlSwitch, "--save", xml] : [])];
}

async function collect(logs: Found, flags: Flag[], scratch: string, exit: Exit, output: Output): Promise<Detection> {
  const { sites, reasons, notes } = logs;
  const usersLog = findFlag(flags, "--log-file")?.value;
  if (usersLog) await copyLogs(scratch, usersLog).catch((error: unknown) => tell(`--log-file: ${causeOf(error)}`));

  const isProgramsStatus = (await notedStatus(scratch)) !== undefined;
  const askedFor =
    !isProgramsStatus && sites.length > 0 && exit.code === Number(findFlag(flags, "--error-exitcode")?.value);
  if (exit.stoppedBy || exit.code === 0 || askedFor) return { sites, notes, reasons };
  const silent = reasons.some(({ code }) => code === "no-output") && sites.length === 0;
  if (silent && !signalOf(exit, false)) return { sites, notes, reasons: [await toolFailure(exit, output)] };
  return { sites, notes, reasons: withFailure(reasons, exit, isProgramsStatus) };
}

/** The log says that a program failed, at most; the exit status says how. */
function withFailure(reasons: Reason[], exit: Exit, isProgramsStatus: boolean): Reason[] {
  const has = (...codes: Reason["code"][]): boolean => reasons.some(({ code }) => codes.includes(code));
  const signal = signalOf(exit, has("crashed"));
  const others = reasons.filter(({ code }) => code !== "program-failed");
  if (signal) {
    const message = `The program crashed with ${signal}${signal === "SIGSEGV" ? " (segmentation fault)" : ""}.`;
    return [{ code: "crashed", message }, ...others.filter(({ code }) => code !== "crashed")];
  }
  // The status is then the tool's own, and adds nothing.
  if (has("crashed", "tool-failed", "program-missing") || (has("not-instrumented") && !isProgramsStatus))
    return reasons;
  return [...others, { code: "program-failed", message: `The program exited with status ${exit.code}.` }];
}

function signalOf({ code, signal }: Exit, knownToHaveCrashed: boolean): string | undefined {
  if (signal) return signal;
  const numbers = [(code ?? 0) - SHELL_SIGNAL_BASE, ...(knownToHaveCrashed ? [code] : [])];
  return Object.entries(constants.signals).find(([, number]) => numbers.includes(number))?.[0];
}

/** With no log begun the program never started, so the words on standard error are the tool's own. */
async function toolFailure({ code }: Exit, output: Output): Promise<Reason> {
  const said = (await readPart(output.stderr, 0, 300)).toString().trim().split("\n")[0];
  return {
    code: "tool-failed",
    message: `compute-sanitizer exited with status ${code} and no log${said ? `: ${said}` : "."}`,
  };
}
