/**
 * Every kind of report, with the number that goes into its site token.
 * The numbers are stored with users' data: add kinds, never renumber them.
 */
export const KINDS = {
  // 0, 1 and 2 are the device's own kinds.
  "kernel-race": { number: 0, label: "Data race in a kernel" },
  "unknown-origin-race": { number: 1, label: "Race of unknown origin" },
  "intra-warp-race": { number: 2, label: "Race within a warp" },

  "out-of-bounds": { number: 16, label: "Out-of-bounds access" },
  misaligned: { number: 17, label: "Misaligned access" },
  "invalid-access": { number: 18, label: "Invalid access" },
  "hardware-exception": { number: 19, label: "Hardware exception" },
  leak: { number: 20, label: "Leak" },
  "api-error": { number: 21, label: "API error" },
  "use-after-free": { number: 22, label: "Use after free" },
  "use-before-alloc": { number: 23, label: "Use before allocation" },
  "device-heap-error": { number: 24, label: "Device malloc or free error" },
  "host-api-access": { number: 25, label: "Invalid copy or set" },
  "device-assert": { number: 26, label: "Failed assert in a kernel" },

  "shared-race": { number: 32, label: "Shared-memory race" },
  "cluster-race": { number: 33, label: "Cluster race" },

  "uninitialized-read": { number: 48, label: "Uninitialized read" },
  "uninitialized-copy": { number: 49, label: "Uninitialized copy" },
  "unused-memory": { number: 50, label: "Unused memory" },
  "tensor-copy-alarm": { number: 51, label: "False alarm after a tensor copy" },

  "barrier-error": { number: 64, label: "Barrier error" },

  "host-race": { number: 80, label: "Host or stream race" },
  "lock-order": { number: 81, label: "Lock-order inversion" },
  "thread-error": { number: 82, label: "Thread or mutex misuse" },

  "host-memory-error": { number: 96, label: "Host memory error" },
  "host-leak": { number: 97, label: "Host memory leak" },
  "undefined-behavior": { number: 98, label: "Undefined behavior" },
  crash: { number: 99, label: "Crash" },

  unknown: { number: 255, label: "Other report" },
} as const;

export type Kind = keyof typeof KINDS;

export const KIND_NAMES = Object.keys(KINDS) as [Kind, ...Kind[]];

const RACES: ReadonlySet<Kind> = new Set([
  "kernel-race",
  "unknown-origin-race",
  "intra-warp-race",
  "shared-race",
  "host-race",
]);

/** Whether reports of this kind have two ends. */
export function isRace(kind: Kind): boolean {
  return RACES.has(kind);
}
