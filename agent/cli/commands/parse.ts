import { conclusionOf } from "@/agent/delivery/conclusion";
import { groupSites } from "@/core/identity/bugs";
import { siteIdOf } from "@/core/identity/site";
import { readLog } from "@/core/readers/read-log";
import type { Report } from "@/core/schema/report";
import { verdictOf } from "@/core/runs/verdict";
import { causeOf, EXIT, hasCode } from "@/agent/shared/exit";
import { logBytes } from "@/agent/shared/log-input";
import { summarize } from "@/agent/delivery/summary";
import { drained, tell } from "@/agent/shared/terminal";

export async function parse(file: string, { json }: { json?: boolean }): Promise<number> {
  process.stdout.once("error", (error) => {
    if (hasCode(error, "EPIPE")) process.exit(EXIT.ok);
    tell(`cannot write the output: ${causeOf(error)}`);
    process.exit(EXIT.incomplete);
  });
  if (json) {
    await printJson(file);
  } else {
    const reading = await readLog(logBytes(file));
    process.stdout.write(summarize(conclusionOf([{ ...reading, target: file, snippets: [] }], null), process.stdout));
  }
  return EXIT.ok;
}

/** The reports come first and leave as they are read, so memory does not grow with the log. */
async function printJson(file: string): Promise<void> {
  const { stdout } = process;
  let opened = false;
  let pending = "";

  function onReport(report: Report): void {
    pending += (opened ? ",\n" : '{"reports":[\n') + JSON.stringify({ ...report, site: siteIdOf(report) });
    opened = true;
    if (pending.length >= stdout.writableHighWaterMark) {
      stdout.write(pending);
      pending = "";
    }
  }

  async function* atTheReadersPace(): AsyncGenerator<Uint8Array> {
    for await (const chunk of logBytes(file)) {
      yield chunk;
      await drained(stdout);
    }
  }

  const reading = await readLog(atTheReadersPace(), { onReport });
  const { tool, reasons, notes } = reading;
  const findings = groupSites(reading.sites).map(({ title, location, count, fingerprint, sites }) => ({
    title,
    location,
    count,
    fingerprint,
    sites: sites.length,
    tests: [...new Set(sites.flatMap(({ tests = [] }) => tests))],
  }));
  const rest = JSON.stringify({ findings, ...verdictOf(reading), tool, reasons, notes });
  stdout.write(`${pending}${opened ? "\n" : '{"reports":['}],\n${rest.slice(1)}\n`);
}
