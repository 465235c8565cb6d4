import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { endingOf, gdbScript, MAX_TRANSCRIPT, type Transcript } from "@/core/debugger/script";
import { type DebugTarget, debugTargetSchema, describeTarget } from "@/core/debugger/target";
import type { Dim3 } from "@/core/schema/report";
import { type OneTest, oneTestSchema, withOneTest } from "@/core/suites/one-test";
import { findInToolkit } from "@/agent/context/machine";
import { resolveWhere } from "@/agent/context/where";
import { askBoard } from "@/agent/delivery/request";
import { causeOf, EXIT, UnfinishedError, UsageError } from "@/agent/shared/exit";
import { parseFindingRef } from "../finding-ref";
import { writeOutput } from "@/agent/shared/output-file";
import { Interruption } from "@/agent/shared/process/interruption";
import { readTails } from "@/agent/shared/process/output-tail";
import { supervise } from "@/agent/shared/process/supervise";
import { findExecutable } from "@/agent/shared/programs";
import { inScratch } from "@/agent/run/scratch";
import { Secrets } from "@/agent/shared/secrets/secrets";
import { tell } from "@/agent/shared/terminal";

export interface DebugOptions {
  at?: Pick<DebugTarget, "file" | "line">;
  block?: Dim3;
  thread?: Dim3;
  project?: string;
  run?: string;
  script?: boolean;
  attach: boolean;
  /** In milliseconds. */
  timeout?: number;
}

/** What a transcript is attached to. `path` is under the project's in the API. */
interface Owner {
  project: string;
  path: string;
}

export async function debug(command: string[], finding: string | undefined, options: DebugOptions): Promise<number> {
  if (finding !== undefined && options.run) throw new UsageError("name a finding or --run, not both");
  if (finding === undefined && !options.at) throw new UsageError("name a finding, or a line with --at FILE:LINE");
  if (command.length === 0 && !options.script) {
    throw new UsageError("name the program after --, as in: raceboard debug 12 -- ./app ARGS");
  }
  const owner = await ownerOf(finding, options);
  const { target, test } = await targetOf(owner, options);
  if (options.script) {
    await writeOutput([gdbScript(target)], undefined);
    return EXIT.ok;
  }

  // A command that has a filter of its own is the user's choice of tests.
  const isChosen = command.some((word) => /^--gtest_filter=|\.py::/.test(word) && !test?.choosers?.includes(word));
  const alone = isChosen ? undefined : withOneTest(command, test, test?.name);
  if (alone) tell(`running only the finding's test, ${test?.name}`);
  const text = await runDebugger(target, alone ?? command, options.timeout);
  const transcript = { target, command: new Secrets(command).inWords(alone ?? command), text };
  const { hit, sentence } = endingOf(transcript);
  tell(sentence);
  if (!hit) tell("Check that the program is built with -G or -lineinfo, and that this thread reaches that line.");
  else if (!/^\s+\w+ = |^#\d.*\(\w+=/m.test(transcript.text)) tell("For arguments and locals, build with -g -G.");
  if (owner && options.attach) await attach(owner, transcript);
  return hit ? EXIT.ok : EXIT.incomplete;
}

async function ownerOf(finding: string | undefined, { project, run }: DebugOptions): Promise<Owner | undefined> {
  const ref = finding === undefined ? undefined : parseFindingRef(finding);
  if (!ref && !run) return undefined;
  return {
    project: ref?.project ?? (await resolveWhere({ project })).revision.project,
    path: ref ? `findings/${ref.id}` : `runs/${run}`,
  };
}

/** The board gives only a place and a test's name. The script is written here, so that no board can run commands on this machine. */
async function targetOf(
  owner: Owner | undefined,
  { at, block, thread }: DebugOptions,
): Promise<{ target: DebugTarget; test?: OneTest }> {
  const isGiven = at && (block || thread || owner?.path.startsWith("runs/"));
  const answer: unknown =
    owner && !isGiven ? await json(await askBoard(owner.project, `${owner.path}/debug`)) : undefined;
  const found = z.object({ target: z.looseObject({}) }).safeParse(answer).data?.target;
  const { data, error } = debugTargetSchema.safeParse({
    ...found,
    ...at,
    ...(block && { block }),
    ...(thread && { thread }),
  });
  if (!data) throw new UsageError(`cannot stop there: ${error.issues[0]?.message}`);
  return { target: data, test: z.object({ test: oneTestSchema }).safeParse(answer).data?.test };
}

/** What cuda-gdb and the program printed, which the user sees as it comes. */
async function runDebugger(target: DebugTarget, command: string[], timeoutMs: number | undefined): Promise<string> {
  const gdb = findInToolkit("cuda-gdb");
  if (!gdb) throw new UnfinishedError("cuda-gdb is not on PATH or in the CUDA toolkit. Install it, or set CUDA_HOME");
  const [word = "", ...args] = command;
  const program = findExecutable(word, ["."]);
  if (!program) throw new UsageError(`the program ${word} does not exist or is not executable`);

  return inScratch(async (scratch) => {
    const script = join(scratch, "stop.gdb");
    await writeFile(script, gdbScript(target));
    const output = { stdout: join(scratch, "stdout"), stderr: join(scratch, "stderr") };
    const argv = [gdb, "-nx", "-batch", "-x", script, "--args", program, ...args];
    const label = `cuda-gdb, to ${describeTarget(target)}`;
    const ending = await supervise({ argv, env: {} }, output, {
      label,
      timeoutMs,
      interrupt: new Interruption().signal,
    });
    if ("notStarted" in ending) throw new UnfinishedError(`cannot start cuda-gdb: ${ending.notStarted}`);
    if (ending.exit.stoppedBy) tell(`cuda-gdb was stopped: ${ending.exit.stoppedBy.replace("-", " ")}`);
    const { stdout, stderr } = await readTails(output, MAX_TRANSCRIPT / 2 - 1, new Secrets(command));
    return [stderr, stdout].filter(Boolean).join("\n");
  });
}

async function attach({ project, path }: Owner, transcript: Transcript): Promise<void> {
  try {
    const response = await askBoard(project, `${path}/transcripts`, transcript);
    tell(`the transcript is attached: ${z.object({ url: z.string() }).parse(await json(response)).url}`);
  } catch (error) {
    throw new UnfinishedError(`the transcript above is not attached: ${causeOf(error)}`);
  }
}
