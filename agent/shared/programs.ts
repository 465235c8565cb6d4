import { accessSync, constants, statSync } from "node:fs";
import { basename, delimiter, resolve } from "node:path";
import { execa } from "execa";

/** Programs that start the real one, which stands among their arguments. */
const LAUNCHER =
  /^(mpirun|mpiexec|orterun|prterun|srun|jsrun|aprun|ibrun|env|time|timeout|nice|nohup|stdbuf|setsid|setarch|taskset|numactl)(\.|$)/;
export const MPI_LAUNCHER = /^(mpirun|mpiexec|orterun|prterun)(\.|$)/;
/** Programs whose own binary says nothing of the code that is tested. */
const INTERPRETER = /^(python[\d.]*|julia|node|perl|ruby|java|(ba|da|z)?sh|ctest|cmake|g?make|ninja|cargo|uv)$/;
/** nvidia-smi hangs on a sick GPU, and git on a sick file system. */
const QUERY_TIMEOUT_MS = 20_000;

/** Whether a program only starts the code that is tested. */
export const isRunner = (name: string): boolean => LAUNCHER.test(name) || INTERPRETER.test(name) || name === "pytest";

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The file that a shell would run for this word, also looking in `folders` after PATH. */
export function findExecutable(word: string, folders: readonly string[] = [], cwd = "."): string | undefined {
  const places = word.includes("/") ? ["."] : [...(process.env.PATH?.split(delimiter) ?? []), ...folders];
  return places.map((place) => resolve(cwd, place, word)).find(isExecutable);
}

/** Every executable that a command names. */
export function executablesIn(command: readonly string[], cwd?: string): string[] {
  return [...new Set(command)].flatMap((word) => findExecutable(word, ["."], cwd) ?? []);
}

/** The binary that a command tests, behind any launchers. Undefined when an interpreter or a test driver hides it. */
export function testedBinary(command: readonly string[], cwd?: string): string | undefined {
  const path = executablesIn(command, cwd).find((candidate) => !LAUNCHER.test(basename(candidate)));
  return path && !INTERPRETER.test(basename(path)) ? path : undefined;
}

/** Changes to an environment. Undefined removes a variable. */
export type Variables = Record<string, string | undefined>;

/** The environment for every process that the agent starts. The board's token is not theirs to see. */
export function childEnvironment(added: Variables = {}): NodeJS.ProcessEnv {
  const environment = { ...process.env, ...added };
  delete environment.RACEBOARD_TOKEN;
  delete environment.RACEBOARD_ADMIN_TOKEN;
  return environment;
}

/** What a helper program prints, or undefined if it is absent or fails: what it tells is never worth a run. */
export async function ask(program: string, args: readonly string[]): Promise<string | undefined> {
  const { failed, stdout } = await tryProgram(program, args);
  return failed ? undefined : stdout;
}

/** Runs a helper program, for a short time at most. */
export function tryProgram(
  program: string,
  args: readonly string[],
): Promise<{ failed: boolean; stdout: string; stderr: string }> {
  return execa(program, args, {
    env: childEnvironment(),
    extendEnv: false,
    stdin: "ignore",
    reject: false,
    timeout: QUERY_TIMEOUT_MS,
    killSignal: "SIGKILL",
  });
}
