import { execa } from "execa";
import type { FrameworkName } from "@/core/schema/suite";
import { childEnvironment, type Variables } from "@/agent/shared/programs";
import type { Timeline } from "./timeline";

export interface Program {
  command: string[];
  cwd?: string;
  env?: Variables;
}

/** The tests for a launch after the first. */
export interface Selection {
  tests: string[];
  /** Whether it must leave alone the result files that an earlier launch wrote. */
  keepsResults: boolean;
}

/** Follows one launch. */
export interface Listener {
  /** What to start in the program's place. `env` is added to its own. */
  command: string[];
  env: Variables;
  /** The file that tells of the tests, if standard output does not. */
  file?: string;
  read(line: string, timeline: Timeline): void;
}

/** A test framework, for one target. */
export interface Framework {
  name: FrameworkName;
  /** `folder` is the launch's own. */
  listen(folder: string, selection?: Selection): Promise<Listener>;
  /** The arguments that choose tests. Undefined if the command takes none. Known after the first launch. */
  choosers(): string[] | undefined;
  /** Whether the command is the suite itself, so that its status tells of nothing else. */
  isAllThatRuns(): boolean;
  /** All the tests that the command runs. Undefined if it cannot be made to run only some. */
  plan(): Promise<string[] | undefined>;
  /**
   * The tests, or groups of them, that exist and that the first launch may not have taken. Undefined if they cannot be
   * named. Without `mayList` the program must not be started for that.
   */
  others(mayList: boolean): Promise<string[] | undefined>;
  /** Where it cannot name those: a digest of all that chose its tests, if that shows. */
  selection?(): string | undefined;
  /** The tests that it shows as failed, though their authors allow that. */
  mayFail?(): Promise<string[]>;
}

const LISTING_MS = 60_000;

/** The lines that a test program prints when these arguments ask it for its tests. No tool is needed for that. */
export async function listing(
  { command: [program = "", ...args], cwd, env }: Program,
  asking: string[],
): Promise<string[]> {
  const { stdout, timedOut, isMaxBuffer } = await execa(program, [...args, ...asking], {
    cwd,
    env: childEnvironment(env),
    extendEnv: false,
    stdin: "ignore",
    stderr: "ignore",
    reject: false,
    timeout: LISTING_MS,
    killSignal: "SIGKILL",
  });
  return timedOut || isMaxBuffer || !stdout ? [] : stdout.split("\n");
}
