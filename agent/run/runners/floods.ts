// How compute-sanitizer is kept from a bug that has used up its print limit.
import { readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { baseName } from "@/core/base/symbols";
import { callFramesOf, framesOf, isLibraryFrame } from "@/core/identity/frames";
import type { Report, Site } from "@/core/schema/report";
import type { Rule } from "@/core/schema/rule";
import { exportRules } from "@/core/suppressions/formats";
import { qualifiedName } from "@/core/suppressions/match";
import { type Flag, findFlag, flagOf, withValue } from "./sanitizer-flags";

const END = "</ComputeSanitizerOutput>";

/** The sites that took a large share of what was printed, and that the tool can be made to leave out. */
export function floodersAmong(sites: Site[]): Site[] {
  const most = sites.reduce((largest, { count }) => Math.max(largest, count), 0);
  return sites.filter(({ count, report }) => count * 10 >= most && (ruleFor(report) ?? exclusionOf(report)));
}

/** A kernel that initcheck does not check writes nothing in its eyes, so that tool's reports are suppressed instead. */
function ruleFor(report: Report): Rule | undefined {
  const { kind, api } = report;
  const frame = {
    "uninitialized-read": framesOf(report, "device")[0],
    "uninitialized-copy": callFramesOf(report).find((one) => one.function && !isLibraryFrame(one)),
  }[kind as string];
  const name = kind === "api-error" ? api?.call : frame?.function && qualifiedName(frame);
  return name ? { kind: [kind], function: name, code: api?.code, reason: "It floods" } : undefined;
}

/** The tool compares mangled names, and the report has the demangled one. */
export function exclusionOf(report: Report): string | undefined {
  const kernel = report.tool === "initcheck" ? undefined : framesOf(report, "device").at(-1)?.function;
  if (!kernel) return undefined;
  if (/^\w+$/.test(kernel)) return `kne=${kernel}`;
  const name = baseName(kernel);
  return /^\w+$/.test(name) ? `kns=${name.length}${name}` : undefined;
}

/** The tool's flags for a launch without these sites. The tool starts in `cwd`. */
export async function withoutSites(flags: Flag[], sites: Site[], scratch: string, cwd = "."): Promise<Flag[]> {
  const kernels = new Set(sites.flatMap(({ report }) => exclusionOf(report) ?? []));
  const excluding = [...flags, ...[...kernels].map((kernel) => flagOf("--kernel-name-exclude", kernel))];
  const rules = sites.flatMap(({ report }) => ruleFor(report) ?? []);
  if (rules.length === 0) return excluding;

  // The tool takes one file.
  const own = findFlag(flags, "--suppressions")?.value;
  const records = /<record>[^]*<\/record>/.exec(
    own ? (await readFile(resolve(cwd, own), "utf8")).replace(/<!--[^]*?-->/g, "") : "",
  );
  const { text } = exportRules("compute-sanitizer", rules, [{ sites, snippets: [] }]);
  const file = join(scratch, "floods.xml");
  await writeFile(
    file,
    text.replace(END, () => `${records?.[0] ?? ""}\n${END}`),
  );
  return withValue(excluding, "--suppressions", () => file);
}
