import { UsageError } from "@/agent/shared/exit";
import { digestOf } from "../scope/narrowing";
import { addTo, type Narrowing } from "../scope/test-filters";
import type { Release } from "./sanitizer-release";

/** One of compute-sanitizer's flags. It reads both `--name value` and `--name=value`. */
export interface Flag {
  name: string;
  value: string | undefined;
  /** As the user wrote it. */
  words: string[];
}

/**
 * The tool's own 100 is used up by one warp-wide overrun, and hides every later bug. It prints some 600 reports a
 * second, so this many cost a flooding bug under 20 s and, at 3 KB each in text and XML together, 30 MB.
 */
export const PRINT_LIMIT = 10_000;

const DEFAULTS = {
  "--strip-paths": "no",
  "--target-processes": "all",
  "--print-limit": String(PRINT_LIMIT),
  // The tool otherwise gives up on a program that takes a minute to reach its first CUDA call.
  "--launch-timeout": "0",
};
const MEMCHECK_DEFAULTS = {
  // Allocations are 512-byte aligned; with no gap between them an overrun lands in the next one, unseen.
  "--padding": "512",
  // The first fault would otherwise destroy the context, and leave all later kernels unchecked.
  "--destroy-on-device-error": "kernel",
};

/** The flags that take no value, save for the `yes` or `no` that older releases want. */
const SWITCH =
  /^(-[hqv]|--(help|version|quiet|xml|kill|check-optix(-leaks)?|check-cache-control|force-blocking-launches|generate-coredump|ignore-getprocaddress-notfound|(print|save)-session-details|support-32bit|detect-missing-module-unload|track-unused-memory))$/;
const SHORT_NAMES: Record<string, string> = { "-c": "--launch-count", "-s": "--launch-skip" };

const RESERVED = {
  "--tool": "use raceboard's own --tool",
  "--prefix": "the reports could not be read",
  "--read": "use raceboard import for an existing log",
  "--mode": "raceboard starts the program itself",
};

/** Flags that keep the tool from checking everything, with the values that do so. */
const NARROWING: Record<string, RegExp> = {
  "--kernel-name": /./,
  "--kernel-name-exclude": /./,
  "--kernel-regex": /./,
  "--kernel-regex-exclude": /./,
  "--suppressions": /./,
  "--target-processes-filter": /./,
  "--target-processes": /^application-only$/,
  "--launch-count": /[1-9]/,
  "--launch-skip": /[1-9]/,
  "--padding": /^0+$/,
  "--print-level": /^(error|fatal)$/,
  "--racecheck-detect-level": /^error$/,
  "--initcheck-address-space": /^shared$/,
  "--binary-patching": /^no$/,
  "--nvtx": /^no$/,
  "--report-api-errors": /^no$/,
  "--report-device-side-allocation-failure": /^no$/,
  "--racecheck-memcpy-async": /^no$/,
  "--check-api-memory-access": /^no$/,
  "--check-bulk-copy": /^no$/,
  "--check-device-heap": /^no$/,
  "--check-warpgroup-mma": /^no$/,
};
const KNOWN_NAMES = [
  ...new Set([DEFAULTS, MEMCHECK_DEFAULTS, NARROWING, RESERVED].flatMap(Object.keys)),
  "--track-stream-ordered-races",
  "--log-file",
  "--error-exitcode",
  "--preload-library",
];

/** Groups words into flags. `others` are the words that are neither a flag nor its value. */
export function parseFlags(words: readonly string[]): { flags: Flag[]; others: string[] } {
  const flags: Flag[] = [];
  const others: string[] = [];
  let awaitingValue: Flag | undefined;
  for (const word of words) {
    if (word.startsWith("-")) {
      const [, name = word, value] = /^(--[^=]+)=(.*)$/s.exec(word) ?? /^(-[cs])(.+)$/.exec(word) ?? [];
      flags.push({ name: fullName(name), value, words: [word] });
      awaitingValue = value === undefined ? flags.at(-1) : undefined;
    } else if (awaitingValue && (!SWITCH.test(awaitingValue.name) || /^(yes|no)$/.test(word))) {
      awaitingValue.value = word;
      awaitingValue.words.push(word);
      awaitingValue = undefined;
    } else {
      others.push(word);
      awaitingValue = undefined;
    }
  }
  return { flags, others };
}

/** The tool takes any unambiguous start of a flag's name. */
function fullName(name: string): string {
  if (KNOWN_NAMES.includes(name)) return name;
  const [only, another] = KNOWN_NAMES.filter((known) => known.startsWith(name));
  return SHORT_NAMES[name] ?? (only && !another ? only : name);
}

/** Refuses, before anything runs, the flags that would cost the run its result. */
export function checkFlags(flags: Flag[]): void {
  for (const [name, why] of Object.entries(RESERVED)) {
    if (findFlag(flags, name)) throw new UsageError(`${name} cannot be passed to compute-sanitizer: ${why}`);
  }
  // The tool would take the program for its value.
  const bare = flags.find(({ name, value }) => value === undefined && KNOWN_NAMES.includes(name));
  if (bare) throw new UsageError(`${bare.name} needs a value`);
}

export function findFlag(flags: Flag[], name: string): Flag | undefined {
  return flags.find((flag) => flag.name === name);
}

export const flagOf = (name: string, value: string): Flag => ({ name, value, words: [name, value] });

/** The flags with one more, or with a new value for one that they have. */
export function withValue(flags: Flag[], name: string, valueFrom: (own: string | undefined) => string): Flag[] {
  const own = findFlag(flags, name);
  return [...flags.filter((flag) => flag !== own), flagOf(name, valueFrom(own?.value))];
}

/** The tool refuses a flag that comes twice, so a default gives way to the user's flag. */
export function withDefaults(tool: string, flags: Flag[], release: Release): Flag[] {
  const defaults = Object.entries({ ...(tool === "memcheck" && MEMCHECK_DEFAULTS), ...DEFAULTS })
    .filter(([name]) => release.knows(name) && !findFlag(flags, name))
    .map(([name, value]) => flagOf(name, value));
  return [...defaults, ...flags];
}

const narrows = ({ name, value = "" }: Flag): boolean => NARROWING[name]?.test(value) ?? false;

/** `cwd` is where the tool starts. */
export function narrowingOf(flags: Flag[], cwd?: string): Narrowing {
  const found: Narrowing = {};
  const given = flags.filter(narrows).map(({ name, value = "" }) => ({ name, value }));
  // Filters add up in any order.
  for (const { name, value } of given.sort((a, b) => (a.value < b.value ? -1 : 1))) {
    addTo(found, name, name === "--suppressions" ? digestOf(value, cwd) : value);
  }
  return found;
}

/** The flags in effect, by their bare names. A default that has changed between releases is spelled out. */
export function settingsOf(tool: string, flags: Flag[], release: Release): Record<string, string> {
  const implied = tool === "memcheck" && {
    "track-stream-ordered-races": release.isFrom(2025, 4) ? "all" : "no",
    "report-api-errors": release.isFrom(2026, 1) ? "extended" : "explicit",
  };
  const given = flags.map(({ name, value }) => [name.replace(/^-+/, ""), value ?? "yes"] as const);
  return { ...(release.version && implied), ...Object.fromEntries(given) };
}

/** Whether the user's flags keep the tool from some of a command's processes. */
export function leavesOutProcesses(toolArgs: readonly string[]): boolean {
  return parseFlags(toolArgs).flags.some((flag) => flag.name.startsWith("--target-processes") && narrows(flag));
}
