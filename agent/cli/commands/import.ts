import { basename } from "node:path";
import { lacksTool, targetOfPaste, toolOfLog } from "@/core/runs/imported-log";
import { readLog } from "@/core/readers/read-log";
import type { Tool } from "@/core/schema/vocabulary";
import { annotate, type BareRun } from "@/agent/context/annotate";
import { resolveWhere } from "@/agent/context/where";
import { findBoard } from "@/agent/delivery/board";
import { deliver } from "@/agent/delivery/deliver";
import { UsageError } from "@/agent/shared/exit";
import { logBytes } from "@/agent/shared/log-input";
import type { ResultOptions } from "@/agent/run/options";
import { loadRules } from "@/agent/context/rule-file";
import { asTarget, nameLog } from "@/agent/run/scope/target-name";
import { conceal } from "@/agent/shared/secrets/conceal";
import { Secrets } from "@/agent/shared/secrets/secrets";
import { tell } from "@/agent/shared/terminal";

export interface ImportOptions extends ResultOptions {
  tool?: Tool;
}

/** All the files are one upload, a run each. If one cannot be read, nothing is sent. */
export async function importLogs(files: string[], options: ImportOptions): Promise<number> {
  const [where] = await Promise.all([resolveWhere(options), findBoard()]);
  const rules = await loadRules(options, where);
  const runs = await annotate(await readRuns(files, where.root, options), where, options.source);
  for (const { logName } of runs.filter(lacksTool)) {
    tell(`${logName} is clean but does not say which tool made it, so it fixes nothing: name the tool with --tool`);
  }
  return deliver(runs, where, { ...options, rules, output: process.stdout });
}

type Naming = Pick<ImportOptions, "target" | "tool">;

export async function readRuns(files: string[], root: string, options: Naming = {}): Promise<BareRun[]> {
  if (files.indexOf("-") !== files.lastIndexOf("-")) throw new UsageError("standard input (-) can be read only once");
  const runs: BareRun[] = [];
  for (const file of new Set(files)) runs.push(await readRun(file, root, options));
  return runs;
}

async function readRun(file: string, root: string, options: Naming): Promise<BareRun> {
  const reading = await readLog(logBytes(file));
  const logName = file === "-" ? "stdin" : basename(file);
  const secrets = new Secrets();
  const given = options.target || (file === "-" && targetOfPaste());
  const { name, formerTarget } = given ? { name: asTarget(secrets.inNames(given)) } : nameLog(file, root);
  const run: BareRun = {
    target: name,
    formerTarget,
    named: Boolean(options.target),
    tool: toolOfLog(reading, options.tool),
    source: "import",
    logName,
    startedAt: new Date().toISOString(),
    // The log may come from any machine, so this one's GPU says nothing about it.
    machine: {},
    reasons: reading.reasons,
    notes: reading.notes,
    sites: reading.sites,
    suite: reading.suite,
  };
  return conceal(run, secrets);
}
