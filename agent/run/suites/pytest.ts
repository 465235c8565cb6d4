// pytest finds the agent's plugin as it finds an installed one. A Python that does not see it runs as it would have.
import { copyFile, mkdir, writeFile } from "node:fs/promises";
import { basename, delimiter, join } from "node:path";
import { z } from "zod";
import { parseJson } from "@/core/base/json";
import { EVERY_TEST } from "@/core/schema/suite";
import { packageRoot } from "@/agent/shared/paths";
import type { Framework, Listener, Program, Selection } from "./framework";

const PLUGIN = "raceboard_pytest";

const eventSchema = z.object({
  worker: z.string(),
  choosers: z.array(z.string()).optional(),
  plan: z.array(z.string()).optional(),
  /** Tests, files and folders that a session may not have taken. */
  others: z.array(z.string()).optional(),
  /** A folder, a file or a class whose tests could not be collected, or were skipped together. */
  group: z.string().optional(),
  test: z.string().optional(),
  outcome: z.enum(["passed", "failed", "skipped"]).optional(),
});

async function install(folder: string): Promise<void> {
  const facts = join(folder, `${PLUGIN}-1.dist-info`);
  await mkdir(facts, { recursive: true });
  await Promise.all([
    copyFile(join(packageRoot(), "dist", "agent", `${PLUGIN}.py`), join(folder, `${PLUGIN}.py`)),
    writeFile(join(facts, "METADATA"), "Metadata-Version: 2.1\nName: raceboard-pytest\nVersion: 1\n"),
    writeFile(join(facts, "entry_points.txt"), `[pytest11]\n${PLUGIN} = ${PLUGIN}\n`),
    writeFile(join(folder, "events"), ""),
  ]);
}

export class Pytest implements Framework {
  readonly name = "pytest";
  /** Of the first launch: the choosers of each session, and all their tests. */
  private readonly sessions: string[][] = [];
  private readonly tests = new Set<string>();
  private readonly leftOut = new Set<string>();

  constructor(private readonly program: Program) {}

  async listen(parent: string, selection?: Selection): Promise<Listener> {
    const folder = join(parent, "pytest");
    await install(folder);
    if (selection) await writeFile(join(folder, "selection.json"), JSON.stringify(selection));
    else this.sessions.length = 0;
    // The paths in the command are part of the run's scope. Those from a script or a configuration are not.
    await writeFile(join(folder, "command.json"), JSON.stringify(this.isInCommand() ? this.program.command : []));
    const own = { ...process.env, ...this.program.env };
    const withPlugin = (path?: string): string => (path ? path + delimiter + folder : folder);
    const isByName = own.PYTEST_DISABLE_PLUGIN_AUTOLOAD && this.isInCommand();
    const planned = new Set<string>();
    return {
      command: this.program.command.map((word) => (/^PYTHONPATH=\S+$/.test(word) ? withPlugin(word) : word)),
      env: {
        PYTHONPATH: withPlugin(own.PYTHONPATH),
        RACEBOARD_PYTEST: folder,
        RACEBOARD_PYTEST_TAKEN: undefined,
        ...(isByName && { PYTEST_PLUGINS: [own.PYTEST_PLUGINS, PLUGIN].filter(Boolean).join(",") }),
      },
      file: join(folder, "events"),
      read: (line, timeline) => {
        const event = eventSchema.safeParse(parseJson(line)).data;
        const { worker, choosers, plan = [], others = [], group, test, outcome } = event ?? {};
        if (choosers && !selection) this.sessions.push(choosers);
        for (const each of plan) planned.add(each);
        for (const each of selection ? [] : plan) this.tests.add(each);
        for (const each of others) this.leftOut.add(each);
        timeline.announced = planned.size;
        timeline.isEmpty ||= event?.plan?.length === 0;
        // A file that cannot be collected is a failure that no fault in another excuses.
        const whole = group === "." ? EVERY_TEST : group;
        if (whole && outcome === "failed") timeline.finish(timeline.begin(whole, worker).test, outcome, worker);
        else if (whole) timeline.disabled.add(whole);
        if (test !== undefined && outcome) timeline.finish(test, outcome, worker);
        else if (test !== undefined) timeline.begin(test, worker);
      },
    };
  }

  choosers(): string[] | undefined {
    return this.isInCommand() ? this.sessions[0] : undefined;
  }

  isAllThatRuns(): boolean {
    return this.isInCommand();
  }

  /** A script that runs several sessions may do more between them, and is not started again. */
  plan(): Promise<string[] | undefined> {
    return Promise.resolve(this.isInCommand() || this.sessions.length === 1 ? [...this.tests] : undefined);
  }

  others(): Promise<string[]> {
    return Promise.resolve([...this.leftOut]);
  }

  private isInCommand(): boolean {
    return this.program.command.some((word) => /^(-m)?py\.?test(-[\d.]+)?$/.test(basename(word)));
  }
}
