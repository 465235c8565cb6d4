import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { failedWithNoFindings } from "@/core/debugger/failed-run";
import { type Machine, MAX_OUTPUT, type Reason, type Shard } from "@/core/schema/upload";
import type { ReasonCode } from "@/core/schema/vocabulary";
import { loadAddon } from "../shared/addon";
import type { BareRun } from "../context/annotate";
import { causeOf } from "../shared/exit";
import { readTails } from "../shared/process/output-tail";
import { withOneStream } from "../shared/process/shell";
import { supervise, type Supervision } from "../shared/process/supervise";
import { findExecutable, testedBinary, type Variables } from "../shared/programs";
import { withProgramReports } from "./runners/program-reports";
import type { Exit, Output } from "../shared/process/ending";
import type { Remedies } from "./runners/runner";
import { runnerFor, type ToolChoice } from "./runners/tools";
import { scopeOf } from "./scope/scope";
import type { Naming } from "./scope/target-name";
import { inScratch, whileThereIsRoom } from "./scratch";
import { SecondTries } from "./second-tries";
import { conceal } from "../shared/secrets/conceal";
import { Secrets } from "../shared/secrets/secrets";
import { follow, type Follower, type Following } from "./suites/follow";
import { type Launched, runSuite } from "./suites/run-suite";
import { plural } from "../shared/terminal";

/** A named test. */
export interface Target extends Naming {
  command: string[];
  /** The working directory, relative to the checkout. */
  directory: string;
  /** Where it runs, if not where the agent does. */
  cwd?: string;
  env?: Variables;
  /** Whether it matters how the program ended even if the tool had nothing to check. */
  needsStatus?: boolean;
  /** Whether its standard error goes where its standard output does. */
  hasOneStream?: boolean;
  /** For a test with its own idea of passing. Undefined leaves it to the exit status. */
  judge?: (exit: Exit, output: Output) => Promise<Judgement | undefined>;
}

export type Judgement = { passed: true } | { failed: string } | { skipped: string };

export type Conditions = Omit<Supervision, "label"> & {
  machine: Machine;
  shard?: Shard;
  keepOutput?: boolean;
  /** Set when the program is one rank of a launch, with an agent of its own. */
  isRank?: boolean;
  /** Called while the files of the program's output still exist. */
  takeOutput?(output: Output, failed: boolean): Promise<void>;
};

type Attempt = Launched & Pick<BareRun, "exit" | "reproduce" | "output">;
type Setting = Conditions & { following: Following; remedies: Remedies; isHidden: boolean };

/** What a tool makes of a program that the agent stopped. The real cause replaces these. */
const EFFECTS_OF_STOPPING: readonly ReasonCode[] = ["crashed", "program-failed", "cut-short", "no-output", "xml-only"];

/** A launch that repeats what the user has seen leaves no output. */
const UNSEEN = { unattended: true, takeOutput: undefined, keepOutput: false };

/** What a launch tells the next, and is no part of a run. */
const OF_A_LAUNCH = Object.fromEntries(
  ["trail", "earlier", "limitMs", "retry", "isFlooded", "isGivenUp", "hasMarked", "meetsExpectation"].map((name) => [
    name,
    undefined,
  ]),
);

/** Runs one target under one tool. Whatever goes wrong comes back as a run that is incomplete, with the cause. */
export async function runTarget(listed: Target, chosen: ToolChoice, conditions: Conditions): Promise<BareRun> {
  const startedAt = new Date();
  const { target, choice } = forTool(listed, chosen);
  const binary = testedBinary(target.command, target.cwd);
  const buildId = binary && loadAddon()?.readElf(binary)?.buildId;
  const { interrupt, isRank, testTimeoutMs } = conditions;
  const tries = new SecondTries(target.name, conditions.machine, !isRank);
  const launch = (following: Following): Promise<Attempt> => {
    const once = (remedies: Remedies, isHidden: boolean): Promise<Attempt> =>
      attemptOnce(
        { ...target, env: { ...target.env, ...remedies.env }, judge: following.isTrial ? undefined : target.judge },
        choice,
        { ...conditions, ...(isHidden && UNSEEN), following, remedies, isHidden },
      );
    return following.isTrial ? tries.once(once) : tries.settle(once);
  };
  const whole = await runSuite(launch, { program: target, interrupt, isAlone: !isRank, testTimeoutMs });
  const { toolVersion, ...attempt } = { ...whole, ...OF_A_LAUNCH };
  const run: BareRun = {
    ...attempt,
    ...scopeOf(target, choice, attempt, conditions.shard),
    tool: choice.tool,
    source: "run",
    startedAt: startedAt.toISOString(),
    durationMs: Math.max(0, Date.now() - startedAt.getTime()),
    command: target.command,
    directory: target.directory,
    machine: { ...conditions.machine, toolVersion },
    buildId: buildId ?? undefined,
    reasons: blameMissingProgram(attempt, target),
  };
  return conceal(run, secretsOf(target));
}

export const secretsOf = ({ command, env }: Pick<Target, "command" | "env">): Secrets =>
  new Secrets(command, { ...process.env, ...env });

/** `%tool%` and `%TOOL%` stand for the tool's name in arguments and variables, the tool's own arguments too. */
function forTool(target: Target, choice: ToolChoice): { target: Target; choice: ToolChoice } {
  const { tool } = choice;
  const fill = (text: string): string => text.replaceAll("%tool%", tool).replaceAll("%TOOL%", tool.toUpperCase());
  const variables = Object.entries(target.env ?? {}).map(
    ([name, value]) => [fill(name), value && fill(value)] as const,
  );
  const env = { ...Object.fromEntries(variables), RACEBOARD_TOOL: tool };
  return {
    target: { ...target, command: target.command.map(fill), env },
    choice: { ...choice, toolArgs: choice.toolArgs.map(fill) },
  };
}

async function attemptOnce(target: Target, choice: ToolChoice, conditions: Setting): Promise<Attempt> {
  const { interrupt } = conditions;
  if (interrupt.aborted)
    return failed({ code: "interrupted", message: `Not started: interrupted by ${String(interrupt.reason)}.` });
  return inScratch((scratch) => whileThereIsRoom(scratch, () => attemptIn(scratch, target, choice, conditions))).catch(
    (error: unknown) =>
      failed({ code: "tool-failed", message: `The agent could not run ${choice.tool}: ${causeOf(error)}` }),
  );
}

function failed(reason: Reason): Attempt {
  return { sites: [], notes: [], reasons: [reason] };
}

async function attemptIn(folder: string, target: Target, choice: ToolChoice, conditions: Setting): Promise<Attempt> {
  const scratch = join(folder, "tool");
  await mkdir(scratch);
  const output = { stdout: join(folder, "stdout"), stderr: join(folder, "stderr") };
  const follower = await follow(target, conditions.following, { folder, logs: scratch, output });
  try {
    return await attemptWith(follower, { scratch, output }, target, choice, conditions);
  } finally {
    follower.stop();
  }
}

async function attemptWith(
  follower: Follower,
  { scratch, output }: { scratch: string; output: Output },
  target: Target,
  choice: ToolChoice,
  conditions: Setting,
): Promise<Attempt> {
  const { cwd, needsStatus } = target;
  const { command } = follower;
  const env = { ...target.env, ...follower.env };
  const environment = { ...process.env, ...env };
  const { interrupt, remedies, isHidden } = conditions;
  const launch = await runnerFor(choice.tool)({
    ...choice,
    command,
    scratch,
    cwd,
    environment,
    needsStatus,
    interrupt,
    remedies,
    isHidden,
  });
  if ("refused" in launch) return failed(launch.refused);

  const program = {
    argv: target.hasOneStream ? withOneStream(launch.argv) : launch.argv,
    env: { ...env, ...launch.env },
    cwd,
  };
  const [over, pointless] = [new AbortController(), new AbortController()];
  launch.untilPointless?.(over.signal).then(
    () => over.signal.aborted || pointless.abort(),
    () => undefined,
  );
  const ending = await supervise(program, output, {
    ...conditions,
    interrupt: launch.untilPointless ? AbortSignal.any([interrupt, pointless.signal]) : interrupt,
    onMappings: launch.onMappings,
    testRunningMs: () => follower.runningMs(),
    label: `${target.name} under ${choice.tool}`,
  }).finally(() => over.abort());
  follower.stop();
  if ("notStarted" in ending) return failed({ code: "tool-failed", message: `Could not start: ${ending.notStarted}` });

  const { leftBehind } = ending;
  const exit = (await launch.programExit?.(ending.exit)) ?? ending.exit;
  const found = await launch.collect(exit, output);
  const detection = await withProgramReports(found, output, {
    binary: testedBinary(command, cwd),
    environment: { ...environment, ...launch.env },
    isFollowed: follower.hasFollowedAll(),
  });
  const strays = leftBehind > 0 ? [`Stopped ${plural(leftBehind, "background job")} that outlived the program.`] : [];
  const judgement = exit.stoppedBy ? undefined : await target.judge?.(exit, output);
  const reasons = withStop(withJudgement(detection.reasons, judgement), exit, conditions);
  await conditions.takeOutput?.(output, reasons.length > 0);
  const keepsOutput = conditions.keepOutput && failedWithNoFindings(reasons, detection.sites.length);
  return {
    ...detection,
    trail: await follower.trail(detection.sites),
    limitMs: exit.limitMs,
    meetsExpectation: judgement && "passed" in judgement,
    isGivenUp: exit.stoppedBy === "interrupted" && !interrupt.aborted,
    reproduce: [...launch.reproduce.slice(0, -command.length), ...target.command],
    exit: { code: exit.code, signal: exit.signal },
    notes: [...detection.notes, ...strays],
    reasons,
    output: keepsOutput ? await readTails(output, MAX_OUTPUT, secretsOf(target)) : undefined,
  };
}

/** A judgement takes the place of the exit status. It excuses no crash, and no failure of the tool. */
function withJudgement(reasons: Reason[], judgement: Judgement | undefined): Reason[] {
  if (!judgement) return reasons;
  const others = reasons.filter(({ code }) => code !== "program-failed");
  if ("passed" in judgement) return others;
  return [...others, { code: "program-failed", message: "failed" in judgement ? judgement.failed : judgement.skipped }];
}

function withStop(reasons: Reason[], { stoppedBy, limitMs = 0 }: Exit, { interrupt }: Conditions): Reason[] {
  if (!stoppedBy) return reasons;
  const message =
    stoppedBy === "timed-out"
      ? `The program timed out after ${limitMs / 1000} s, and was stopped with all its children.`
      : `The run was interrupted by ${String(interrupt.reason)}.`;
  return [{ code: stoppedBy, message }, ...reasons.filter(({ code }) => !EFFECTS_OF_STOPPING.includes(code))];
}

/** Each tool has its own way to fail on a program that is not there, and none of them names the program. */
function blameMissingProgram({ sites, reasons }: Attempt, { command: [program = ""], cwd }: Target): Reason[] {
  if (sites.length > 0 || reasons.length === 0 || findExecutable(program, ["."], cwd)) return reasons;
  const kept: readonly ReasonCode[] = ["tool-missing", "crashed", "timed-out", "interrupted"];
  return [
    ...reasons.filter(({ code }) => kept.includes(code)),
    { code: "program-missing", message: `The program ${program} does not exist or is not executable.` },
  ];
}
