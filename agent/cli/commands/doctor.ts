import picocolors from "picocolors";
import type { RunTool } from "@/core/schema/vocabulary";
import { factsOf, inspectNode } from "@/agent/context/machine";
import { resolveWhere } from "@/agent/context/where";
import { spoolDirectory, type DeliveryOptions } from "@/agent/delivery/spool";
import { checkBoard } from "../doctor/board";
import type { Check } from "../doctor/check";
import { checkLibraries, checkWrappers } from "../doctor/cusan";
import { checkDriver, checkGpus } from "../doctor/gpu";
import { checkScratch, checkSpool, checkWaiting } from "../doctor/storage";
import { checkAddon, checkSanitizer, checkSymbolizer } from "../doctor/tools";
import { EXIT } from "@/agent/shared/exit";
import { plural, printable } from "@/agent/shared/terminal";

export interface DoctorOptions extends DeliveryOptions {
  tool?: RunTool[];
  project?: string;
  json?: boolean;
}

/** Exits as a run on this node would for want of something: with 3. */
export async function doctor(options: DoctorOptions): Promise<number> {
  const { tool: tools = ["memcheck"] } = options;
  const [node, { revision }] = await Promise.all([inspectNode(), resolveWhere(options)]);
  const driver = await checkDriver(node);
  const spool = spoolDirectory(options);
  const needsSanitizer = tools.some((tool) => tool !== "cusan");
  const [sanitizer, libraries, wrappers, storage, board] = await Promise.all([
    checkSanitizer(needsSanitizer, driver.cuda),
    checkLibraries(tools.includes("cusan")),
    checkWrappers(),
    Promise.all([checkScratch(), checkSpool(spool), checkWaiting(spool)]),
    checkBoard(revision, options.uploadTimeout),
  ]);
  const symbolizer = checkSymbolizer(tools.includes("cusan"));
  const cusan = [symbolizer, ...libraries, ...wrappers];
  const checks = [driver.check, checkGpus(node), sanitizer, ...cusan, checkAddon(), ...storage, ...board];
  const ready = checks.every(({ status }) => status !== "failed");
  const facts = factsOf(node);
  const text = options.json ? JSON.stringify({ ready, node: facts, checks }, null, 2) : report(facts.name, checks);
  process.stdout.write(`${text}\n`);
  return ready ? EXIT.ok : EXIT.incomplete;
}

function report(node: string, checks: Check[]): string {
  const colors = picocolors.createColors(Boolean(process.stdout.isTTY) && picocolors.isColorSupported);
  const marks = { ok: colors.green("✓"), warning: colors.yellow("!"), failed: colors.red("✗") };
  const width = Math.max(...checks.map(({ name }) => name.length));
  const lines = checks.flatMap(({ name, status, detail, fix }) => [
    `${marks[status]} ${name.padEnd(width)}  ${printable(detail)}`,
    ...(fix ? [`  ${" ".repeat(width)}  → ${printable(fix)}`] : []),
  ]);
  const count = (wanted: Check["status"]): number => checks.filter(({ status }) => status === wanted).length;
  const verdict = count("failed") > 0 ? `Not ready: ${plural(count("failed"), "problem")}` : "Ready";
  const warnings = count("warning") > 0 ? `, ${plural(count("warning"), "warning")}` : "";
  return [`Node: ${printable(node)}`, ...lines, "", colors.bold(`${verdict}${warnings}.`)].join("\n");
}
