import { execa } from "execa";
import { childEnvironment, type Variables } from "../programs";
import type { Exit, Output } from "../runners/runner";
import { launcherDescriptors } from "./descriptors";
import type { RepeatedInput } from "./input";
import { Progress } from "./progress";
import { Relay } from "./relay";
import { ProcessTree } from "./tree";

export interface Supervision {
  /** What the progress line calls the run. */
  label: string;
  timeoutMs?: number;
  interrupt: AbortSignal;
  /** Absent, the program reads the agent's standard input itself. */
  input?: RepeatedInput;
  /** For one of several programs that run at once: it has no input, and its output goes only to the files. */
  unattended?: boolean;
}

export type Ending = { exit: Exit; leftBehind: number } | { notStarted: string };

/** Runs a process to its end or stops it. Either way, nothing that it started outlives it. */
export async function supervise(
  { argv, env, cwd }: { argv: string[]; env: Variables; cwd?: string },
  output: Output,
  supervision: Supervision,
): Promise<Ending> {
  const [program = "", ...args] = argv;
  const tree = new ProcessTree();
  const stdin = supervision.input ? "pipe" : supervision.unattended ? "ignore" : "inherit";
  // It stays in the agent's process group, to keep the terminal and to share the agent's fate under a scheduler.
  const child = execa(program, args, {
    env: childEnvironment({ ...env, ...tree.mark }),
    extendEnv: false,
    cwd,
    // execa's types know only the descriptors up to 9.
    stdio: [stdin, "pipe", "pipe", ...(launcherDescriptors() as [])],
    buffer: false,
    reject: false,
    cleanup: false,
  });
  if (child.pid === undefined) return { notStarted: (await child).originalMessage ?? "it did not start" };
  tree.adopt(child.pid);
  if (child.stdin) supervision.input?.feed(child.stdin);

  const progress = supervision.unattended ? undefined : new Progress(supervision.label);
  const relays = [
    new Relay(child.stdout, output.stdout, progress && { to: process.stdout, progress }),
    new Relay(child.stderr, output.stderr, progress && { to: process.stderr, progress }),
  ];
  // execa's promise also waits for the pipes, which a stray child can hold open for ever.
  const exited = new Promise((resolve) => child.once("exit", resolve));
  const stoppedBy = await endOrStop(exited, supervision);
  const stopped = await tree.stop();
  await Promise.all(relays.map((relay) => relay.finish()));
  progress?.end();
  child.unref();
  return { exit: { code: child.exitCode, signal: child.signalCode, stoppedBy }, leftBehind: stoppedBy ? 0 : stopped };
}

async function endOrStop(exited: Promise<unknown>, { timeoutMs, interrupt }: Supervision): Promise<Exit["stoppedBy"]> {
  if (interrupt.aborted) return "interrupted";
  let timer: NodeJS.Timeout | undefined;
  const over = new AbortController();
  const timedOut = await new Promise<boolean>((resolve) => {
    if (timeoutMs) timer = setTimeout(resolve, timeoutMs, true);
    interrupt.addEventListener("abort", () => resolve(false), { signal: over.signal });
    // Ctrl-C reaches the program too: let the agent's own signal arrive before judging why the program ended.
    void exited.then(() => setImmediate(resolve, false));
  });
  clearTimeout(timer);
  over.abort();
  if (timedOut) return "timed-out";
  return interrupt.aborted ? "interrupted" : undefined;
}
