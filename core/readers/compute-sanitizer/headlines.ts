/** What a report's words mean. Text and XML both come through here, so that they agree. */
import type { Access, Report } from "../../schema/report";
import { toCount, toDirection, toHex, withoutNumbers } from "../common/values";

export type Meaning = Pick<Report, "tool" | "kind" | "detail" | "api" | "allocation" | "cause"> & { access?: Access };

type Rule = [RegExp, (match: RegExpExecArray, body: string) => Meaning];

function accessOf([, space, direction, size]: RegExpExecArray): Access {
  return { direction: toDirection(direction), space: space?.replaceAll("_", ""), size: toCount(size) };
}

const FAULTS: [RegExp, Meaning["kind"]][] = [
  [/is misaligned/, "misaligned"],
  [/is out of bounds/, "out-of-bounds"],
  [/is potentially \w+ before /, "use-before-alloc"],
  [/is potentially \w+ after /, "use-after-free"],
];

function invalidAccess(match: RegExpExecArray, body: string): Meaning {
  const kind = FAULTS.find(([words]) => words.test(body))?.[1];
  if (kind) return { tool: "memcheck", kind, access: accessOf(match) };
  const cause = /^(?:Barrier at|Address|Access (?:to|at)) 0x[0-9a-f]+ .{1,300}/m.exec(body)?.[0];
  return { tool: "memcheck", kind: "invalid-access", cause, access: accessOf(match) };
}

function apiError([, what = "", call]: RegExpExecArray): Meaning {
  const code = toCount(/\berror (\d+)/.exec(what)?.[1]);
  const name = what.split(/ \(error \d| due to /)[0];
  return { tool: "memcheck", kind: "api-error", detail: name, api: { call, code } };
}

function hostAccess(_: RegExpExecArray, body: string): Meaning {
  return /uninitialized/i.test(body)
    ? { tool: "initcheck", kind: "uninitialized-copy" }
    : { tool: "memcheck", kind: "host-api-access" };
}

function allocationOf(text: string): Report["allocation"] {
  return { address: toHex(/\b0x[0-9a-f]+/i.exec(text)?.[0]), size: toCount(/(\d[\d,]{0,30}) bytes?/.exec(text)?.[1]) };
}

const withAllocation =
  (tool: Meaning["tool"], kind: Meaning["kind"]) =>
  ({ input }: RegExpExecArray): Meaning => ({ tool, kind, allocation: allocationOf(input) });

const withoutStop = (text = ""): string | undefined => text.trim().replace(/\.$/, "") || undefined;

const RULES: Rule[] = [
  [/^Invalid (\S+) (\S+) of size ([\d,]+)/, invalidAccess],
  [
    /^Potential invalid (\S+) (\S+) of size ([\d,]+)/,
    (match, body) => ({
      tool: "racecheck",
      kind: "cluster-race",
      detail: /a block that (.*)/.exec(body)?.[1],
      access: accessOf(match),
    }),
  ],
  [
    /^Uninitialized (\S+) memory (\S+) of size ([\d,]+)/,
    (match) => ({ tool: "initcheck", kind: "uninitialized-read", access: accessOf(match) }),
  ],
  [/^Program hit (.{1,400}?) on CUDA API call to (\w+)/, apiError],
  [/^Program hit (.{1,400})/, apiError],
  [
    /^CUDA API (?:Error|Warning): (.*)/,
    ([, text = ""]) => ({ tool: "memcheck", kind: "api-error", detail: withoutNumbers(text) }),
  ],
  [/^Host API (?:uninitialized )?memory access/, hostAccess],
  [/^Leaked [\d,]+ bytes?/, withAllocation("memcheck", "leak")],
  [/^Unused (?:\S+ )?memory in allocation/, withAllocation("initcheck", "unused-memory")],
  [/^Use-after-free/i, withAllocation("memcheck", "use-after-free")],
  [/^Use-before-alloc/i, withAllocation("memcheck", "use-before-alloc")],
  [
    /^Malloc\/Free (?:Error|Warning) encountered ?:?(.*)/i,
    ([, fault]) => ({ tool: "memcheck", kind: "device-heap-error", detail: withoutStop(fault) }),
  ],
  [
    /^Barrier error(?: detected)?\.?(.*)/,
    ([, fault]) => ({ tool: "synccheck", kind: "barrier-error", detail: withoutStop(fault) }),
  ],
  [
    /^(?:\([^)]{1,60}\) ?)?(?:Race reported between|Race condition|Potential \w+ hazard detected)/,
    () => ({ tool: "racecheck", kind: "shared-race" }),
  ],
  [
    /^(?:(?:warp|lane|device|cluster) )?(?:illegal (?:instruction|address)|out[- ]of[- ]range|misaligned (?:shared|local|address|pc)|trace\/breakpoint trap|invalid (?:pc|address space)|(?:user |hardware |api )?stack (?:overflow|error)|(?:device-side )?assert|mmu fault|hardware exception)/i,
    ({ input }) => ({ tool: "memcheck", kind: "hardware-exception", detail: withoutStop(withoutNumbers(input)) }),
  ],
];

const SEVERITY = /^(error|fatal|warn(?:ing)?|info) ?: ?/i;

export function splitSeverity(headline: string): { severity: Report["severity"]; message: string } {
  const level = SEVERITY.exec(headline);
  const mild = /^(?:warn|info)/i.test(level?.[1] ?? "") || /^(?:CUDA API|Malloc\/Free) Warning/.test(headline);
  return { severity: mild ? "warning" : "error", message: headline.slice(level?.[0].length ?? 0) };
}

/** `body` is the report's other lines, without its frames. Null if the headline is of no known kind. */
export function meaningOf(message: string, body: string): Meaning | null {
  for (const [pattern, read] of RULES) {
    const match = pattern.exec(message);
    if (match) return read(match, `${message}\n${body}`);
  }
  return null;
}

/** A report with no stacks yet. */
export function startReport(meaning: Meaning, severity: Report["severity"], message: string, raw: string): Report {
  const { tool, kind, access, ...rest } = meaning;
  // With a spread in first place, V8 would give each report a class of its own, and every access to one would be slow.
  return { tool, kind, ...rest, severity, message, accesses: access ? [access] : [], stacks: [], raw };
}

export function unknownMeaning(message: string): Meaning {
  return { tool: "memcheck", kind: "unknown", detail: withoutNumbers(message) };
}
