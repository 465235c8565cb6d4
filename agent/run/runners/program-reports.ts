// AddressSanitizer, UBSan, asserts and their like print among the program's own output, whichever tool it runs under.
import { createReadStream, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { siteKeyOf } from "@/core/identity/site";
import { SiteCollector } from "@/core/identity/site-collector";
import { readLog } from "@/core/readers/read-log";
import { withAssertsAsCauses } from "@/core/readers/guests/device-assert";
import { readPart } from "@/agent/shared/files";
import type { Variables } from "@/agent/shared/programs";
import type { Detection } from "./runner";
import type { Output } from "@/agent/shared/process/ending";

/** The dynamic symbols, which name a sanitizer's runtime however it is linked, come before a program's code. */
const HEAD_BYTES = 16 * 2 ** 20;
const SYMBOLS = { asan: "\0__asan_init\0", lsan: "\0__lsan_init\0", ubsan: "\0__ubsan_handle_" };

async function linkedInto(binary: string): Promise<string[]> {
  const found = new Set<string>();
  let seam = "";
  for await (const chunk of createReadStream(binary, { end: HEAD_BYTES, encoding: "latin1", highWaterMark: 1 << 20 })) {
    const text = seam + (chunk as string);
    for (const [tool, symbol] of Object.entries(SYMBOLS)) if (text.includes(symbol)) found.add(tool);
    seam = text.slice(-32);
  }
  return [...found];
}

/** These tools say nothing of a clean run, so only a run that is known to have had them can rule out what they saw. */
async function guestsOf(binary: string | undefined, environment: Variables): Promise<Record<string, string>> {
  const tools = new Set(binary ? await linkedInto(binary).catch(() => []) : []);
  if (/lib(?:clang_rt\.)?asan/.test(environment.LD_PRELOAD ?? "")) tools.add("asan");
  if (tools.has("asan")) tools.add("lsan");
  if (/detect_leaks=(?:0|false|no)/.test(`${environment.ASAN_OPTIONS} ${environment.LSAN_OPTIONS}`))
    tools.delete("lsan");
  if (environment.TORCH_CUDA_SANITIZER !== undefined) tools.add("torch-csan");
  return Object.fromEntries([...tools].map((tool) => [tool, "yes"]));
}

/** ctest shows nothing of what a passing test printed. It keeps that in the folder that it names as it starts. */
async function keptByCtest(stdout: string): Promise<string[]> {
  const printed = (await readPart(stdout, 0, HEAD_BYTES)).toString();
  // Until it has come to its end, the log is an earlier run's.
  const builds = new Set(printed.includes("% tests passed") ? printed.match(/(?<=^Test project ).+/gm) : []);
  const kept: string[] = [];
  for (const folder of [...builds].map((build) => join(build, "Testing/Temporary"))) {
    const logs = (await readdir(folder).catch(() => [])).filter((name) => /^LastTest(_[\d-]+)?\.log$/.test(name));
    const byAge = logs.map((name) => join(folder, name)).sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
    kept.push(...byAge.slice(0, 1));
  }
  return kept;
}

async function* bytesOf(files: string[]): AsyncGenerator<Uint8Array> {
  for (const file of files) yield* createReadStream(file) as AsyncIterable<Uint8Array>;
}

/** Adds the reports in the program's output to what its tool found, and its tests unless they were followed. */
export async function withProgramReports(
  detection: Detection,
  output: Output,
  { binary, environment, isFollowed }: { binary: string | undefined; environment: Variables; isFollowed: boolean },
): Promise<Detection> {
  const collector = new SiteCollector();
  const reasons = [...detection.reasons];
  let suite: Detection["suite"];
  const kept = await keptByCtest(output.stdout);
  for (const files of [[output.stdout], [output.stderr], ...(kept.length > 0 ? [[output.stdout, ...kept]] : [])]) {
    const isKept = files.length > 1;
    const reading = await readLog(bytesOf(files), { guests: "only", ignoresTests: isFollowed });
    suite = isKept ? reading.suite : (suite ?? reading.suite);
    // A program may print gigabytes with no line's end. That is past a log's limits, and says nothing against its run.
    if (reading.tool === null) continue;
    const shown = new Set(isKept ? collector.sites.map(({ report }) => siteKeyOf(report)) : []);
    for (const site of reading.sites) if (!shown.has(siteKeyOf(site.report))) collector.merge(site);
    reasons.unshift(...reading.reasons.filter(({ code }) => !reasons.some((known) => known.code === code)));
  }
  const guests = await guestsOf(binary, environment);
  return {
    ...detection,
    sites: withAssertsAsCauses([...detection.sites, ...collector.sites]),
    reasons,
    suite,
    ...(Object.keys(guests).length > 0 && { settings: { ...detection.settings, ...guests } }),
  };
}
