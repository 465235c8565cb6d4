import { execa } from "execa";
import { childEnvironment, type Variables } from "../programs";
import type { Exit, Output } from "./ending";
import { launcherDescriptors } from "./descriptors";
import type { RepeatedInput } from "./input";
import { Progress } from "./progress";
import { Relay } from "./relay";
import { expiry, type TimeLimit } from "./time-limit";
import { ProcessTree } from "./tree";

export interface Supervision extends TimeLimit {
  /** What the progress line calls the run. */
  label: string;
  interrupt: AbortSignal;
  /** Absent, the program reads the agent's standard input itself. */
  input?: RepeatedInput;
  /** For one of several programs that run at once: it has no input, and its output goes only to the files. */
  unattended?: boolean;
  /** Is told now and then which files each of the processes has mapped. */
  onMappings?: (text: string) => void;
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
  const stopWatching = supervision.onMappings && watchMappings(tree, supervision.onMappings);
  const limitMs = await endOrStop(exited, output, supervision);
  stopWatching?.();
  const stoppedBy = limitMs ? "timed-out" : supervision.interrupt.aborted ? "interrupted" : undefined;
  const stopped = await tree.stop();
  await Promise.all(relays.map((relay) => relay.finish()));
  progress?.end();
  child.unref();
  return {
    exit: { code: child.exitCode, signal: child.signalCode, stoppedBy, limitMs },
    leftBehind: stoppedBy ? 0 : stopped,
  };
}

/** Gives the time limit, if that is what ran out first. */
async function endOrStop(
  exited: Promise<unknown>,
  output: Output,
  supervision: Supervision,
): Promise<number | undefined> {
  const { interrupt } = supervision;
  if (interrupt.aborted) return undefined;
  const over = new AbortController();
  const limitMs = await new Promise<number | undefined>((resolve) => {
    void expiry(supervision, output.stdout, over.signal).then(resolve);
    interrupt.addEventListener("abort", () => resolve(undefined), { signal: over.signal });
    // Ctrl-C reaches the program too: let the agent's own signal arrive before judging why the program ended.
    void exited.then(() => setImmediate(resolve, undefined));
  });
  over.abort();
  return limitMs;
}

/** Looks often at first, since a program loads its libraries early and may soon end, and then ever more seldom. */
function watchMappings(tree: ProcessTree, onMappings: (text: string) => void): () => void {
  let timer: NodeJS.Timeout;
  const lookIn = (waitMs: number): void => {
    timer = setTimeout(() => {
      for (const text of tree.mappings()) onMappings(text);
      lookIn(Math.min(waitMs * 1.5, 30_000));
    }, waitMs);
  };
  lookIn(500);
  return () => clearTimeout(timer);
}
