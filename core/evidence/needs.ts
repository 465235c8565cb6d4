// The settings under which a tool looks for a kind of bug.
import type { Kind } from "../schema/kinds";
import type { Report } from "../schema/report";

/** What about a finding decides which settings can show it. */
export interface Nature {
  kind: Kind;
  /** Whether host code makes one of its accesses. */
  hostEnd: boolean;
}

export function natureOf({ kind, accesses }: Pick<Report, "kind" | "accesses">): Nature {
  if (kind !== "host-race") return { kind, hostEnd: kind === "lock-order" || kind === "thread-error" };
  return { kind, hostEnd: accesses.filter(({ stream }) => stream !== undefined).length < 2 };
}

export interface Need {
  setting: string;
  /** Given "" for a run that does not have the setting. */
  accepts: (value: string) => boolean;
  /** As a user would turn it on. Absent for what a run has anyway. */
  words?: string;
}

interface Rule {
  /** Absent for any tool. */
  tool?: string;
  applies(nature: Nature): boolean;
  setting: string;
  /** The values, each step of them wider than the one before. Any other is narrower than all. */
  steps: string[][];
  /** Set when the tool finds no such bug below the first step, whatever the sighting says of its settings. */
  always?: true;
  spell(value: string): string;
}

const kinds =
  (...all: Kind[]) =>
  ({ kind }: Nature): boolean =>
    all.includes(kind);

const isKernelRace = kinds("kernel-race", "unknown-origin-race", "intra-warp-race");

function flag(tool: string, kind: Kind, setting: string, steps: string[][], always?: true): Rule {
  const spell = (value: string): string => (value === "yes" ? `--${setting}` : `--${setting} ${value}`);
  return { tool, applies: kinds(kind), setting, steps, always, spell };
}

function cusan(applies: Rule["applies"], setting: string, steps: string[][], spell: Rule["spell"]): Rule {
  return { tool: "cusan", applies, setting, steps, spell };
}

/** A sanitizer that the program was built or started with, under whatever tool. */
function guest(kind: string, setting: string): Rule {
  return { applies: (nature) => nature.kind === kind, setting, steps: [["yes"]], spell: () => setting };
}

const kernelMode = (value: string): string => `CUSAN_KERNELS=${value}`;

const HOST_WATCHERS: Record<string, string> = { pinned: "pinned memory guarded", tsan: "host code instrumented" };

const RULES: Rule[] = [
  flag("memcheck", "leak", "leak-check", [["full"]], true),
  // A log does not say, and newer releases track these by default.
  flag("memcheck", "use-after-free", "track-stream-ordered-races", [[""], ["all", "use-after-free"]]),
  flag("memcheck", "use-before-alloc", "track-stream-ordered-races", [[""], ["all", "use-before-alloc"]]),
  flag("memcheck", "api-error", "report-api-errors", [["", "explicit"], ["extended"], ["all"]], true),
  flag("initcheck", "unused-memory", "track-unused-memory", [["yes"]], true),
  flag("initcheck", "uninitialized-read", "initcheck-address-space", [["all", "shared"]]),
  // Sampling seldom catches what the exact mode always does, and the exact mode sees no writer outside the kernel.
  // `auto` is the one for a kernel's first launches and the other after them, so it stands between the two.
  {
    ...cusan(kinds("kernel-race", "intra-warp-race"), "kernels", [["sample"], ["auto"], ["exact"]], kernelMode),
    always: true,
  },
  { ...cusan(kinds("unknown-origin-race"), "kernels", [["auto"], ["sample"]], kernelMode), always: true },
  cusan(
    ({ hostEnd }) => hostEnd,
    "host",
    [["pinned"], ["tsan", ""]],
    (value) => HOST_WATCHERS[value] ?? value,
  ),
  cusan(
    () => true,
    "launches",
    [["observed"]],
    () => "observed launches",
  ),
  guest("host-memory-error", "asan"),
  guest("host-leak", "lsan"),
  guest("undefined-behavior", "ubsan"),
  guest("host-race", "torch-csan"),
];

interface Setup {
  tool: string | null;
  settings: Record<string, string>;
}

/** What a run must have to see again what a run with this setup saw: each setting at least as wide as it was. */
export function needsOf({ tool, settings }: Setup, nature: Nature): Need[] {
  const needs: Need[] = [];
  for (const rule of RULES) {
    if ((rule.tool ?? tool) !== tool || !rule.applies(nature)) continue;
    const { setting, steps } = rule;
    const stepOf = (value: string): number => steps.findIndex((step) => step.includes(value));
    const least = Math.max(stepOf(settings[setting] ?? ""), rule.always ? 0 : -1);
    const [value] = steps[least] ?? [];
    if (value === undefined) continue;
    needs.push({ setting, accepts: (given) => stepOf(given) >= least, words: value ? rule.spell(value) : undefined });
  }
  return needs;
}

/** Whether the detector watched only some of the accesses, as CuSan and LLVM's do inside kernels. */
export const isSampled = ({ settings }: Setup, nature: Nature): boolean =>
  isKernelRace(nature) && settings.kernels !== "exact";
