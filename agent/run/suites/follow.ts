import { existsSync, statSync } from "node:fs";
import type { Site } from "@/core/schema/report";
import { MAX_COPY_BYTES } from "@/agent/shared/process/relay";
import type { Variables } from "@/agent/shared/programs";
import type { Output } from "@/agent/shared/process/ending";
import type { Framework, Program, Selection } from "./framework";
import { type Occurrence, occurrencesOf } from "./occurrences";
import type { Timeline } from "./timeline";
import { Watch } from "./watch";

/** Which frameworks a launch may turn out to be of, and which tests it is to run. */
export interface Following {
  frameworks: Framework[];
  selection?: Selection;
  /** Set for a launch whose sites are all that is asked of it. */
  isTrial?: boolean;
}

/** What became of the tests in one launch. */
export interface Trail {
  framework: Framework;
  timeline: Timeline;
  occurrences: Occurrence[];
  /** By `performance.now`. */
  endedAt: number;
}

export interface Follower {
  command: string[];
  env: Variables;
  /** For how long the oldest of the running tests has run, or the set-up or tear-down between two. */
  runningMs(): number;
  stop(): void;
  /** Whether the program's output has nothing more to say of its tests. Known once it is stopped. */
  hasFollowedAll(): boolean;
  /** Undefined if no test was seen. Asked while the launch's files still exist. */
  trail(sites: Site[]): Promise<Trail | undefined>;
}

/** Prepares a launch in `folder`, whose tool will write in `logs`, and watches it from now until it is stopped. */
export async function follow(
  program: Program,
  { frameworks, selection, isTrial }: Following,
  { folder, logs, output }: { folder: string; logs: string; output: Output },
): Promise<Follower> {
  const listeners = await Promise.all(
    frameworks.map(async (framework) => ({ framework, listener: await framework.listen(folder, selection) })),
  );
  const watch = new Watch(listeners, output, logs);
  const changed = listeners.find(({ listener }) => listener.command.join("\0") !== program.command.join("\0"));
  let endedAt = 0;
  const hasFollowed = (): boolean =>
    watch.suite !== undefined &&
    (watch.suite.framework.name === "pytest" || statSync(output.stdout).size < MAX_COPY_BYTES);
  return {
    // A script may start several frameworks.
    hasFollowedAll: () => hasFollowed() && watch.suite?.framework.isAllThatRuns() === true,
    command: changed?.listener.command ?? program.command,
    env: Object.fromEntries(listeners.flatMap(({ listener }) => Object.entries(listener.env))),
    runningMs() {
      const running = [...(watch.suite?.timeline.running ?? [])];
      // One of xdist's workers that has crashed never ends its test.
      const alive = running.filter(({ worker }) => worker === "" || existsSync(`/proc/${worker}`));
      const spans = running.length > 0 ? alive : [watch.suite?.timeline.interval ?? []].flat();
      return Math.max(0, ...spans.map(({ startedAt }) => performance.now() - startedAt));
    },
    stop() {
      if (endedAt > 0) return;
      endedAt = performance.now();
      watch.end();
    },
    async trail(sites) {
      const { suite } = watch;
      if (!suite || isTrial || !hasFollowed()) return undefined;
      return { ...suite, endedAt, occurrences: await occurrencesOf(sites, watch) };
    },
  };
}
