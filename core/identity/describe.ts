/** A report in words: a title for lists, and one sentence of what went wrong. */
import { callersOf } from "./callers";
import { callFramesOf, framesOf, isLibraryFrame, libraryOf, locationFrame } from "./frames";
import { KINDS, type Kind } from "../schema/kinds";
import type { Access, Frame, Report } from "../schema/report";
import { baseName, fileName, nameParts } from "../base/symbols";
import { clip, plural, upperFirst } from "../base/words";

const words = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(" ");
const bytes = (size: number): string => plural(size, "byte");

function functionName(frame: Frame | null | undefined): string | undefined {
  // Python's name for the top level of any script.
  if (frame?.function === "<module>" && frame.file) return clip(fileName(frame.file), 80);
  if (!frame?.function) return undefined;
  // Every lambda and functor has this name, so what it belongs to comes with it.
  const parts = nameParts(frame.function).slice(baseName(frame.function) === "operator()" ? -2 : -1);
  return clip(parts.join("::").replace(/^__device_stub__/, ""), 80);
}

/** A stack that ends in one of the toolkit's routines, such as `__assertfail`, has lost its kernel. */
function kernelOf(report: Report, access = 0): Frame | undefined {
  const outermost = framesOf(report, "device", access).at(-1);
  return outermost && libraryOf(outermost) !== "CUDA" ? outermost : undefined;
}

/** The function to name for an access: the user's own if there is one. */
function placeOf(report: Report, access = 0): string | undefined {
  const device = framesOf(report, "device", access);
  const host = callFramesOf(report, access);
  const isOwn = (frame: Frame): boolean => frame.function !== null && !isLibraryFrame(frame);
  // With no symbols at all, the user's module says more than the sanitizer's.
  const onHost = host.find(isOwn) ?? host.find((frame) => host[0]?.function || !isLibraryFrame(frame)) ?? host[0];
  const frame = device.find(isOwn) ?? kernelOf(report, access) ?? locationFrame(report, access) ?? onHost;
  return functionName(frame) ?? (frame?.module && fileName(frame.module));
}

function whereOf(report: Report): string | undefined {
  const place = placeOf(report);
  if (!place) return undefined;
  const other = report.accesses.length > 1 || report.kind === "lock-order" ? placeOf(report, 1) : undefined;
  if (other && other !== place) return `between ${place} and ${other}`;
  // Every leak through one helper has that helper's place.
  const caller = functionName(callersOf(report, callFramesOf(report)).slice(1).at(-1));
  if (caller && caller !== place) return `in ${place}, called from ${caller}`;
  const kernel = functionName(kernelOf(report));
  return words("in", place, kernel !== undefined && kernel !== place && `(kernel ${kernel})`);
}

const NOUNS = { read: "read", write: "write", atomic: "atomic", unknown: "access" };
const VERBS = { read: "read", write: "wrote", atomic: "atomically accessed", unknown: "accessed" };
const NO_ACCESS: Access = { direction: "unknown" };

/** A memory space, as it is stored, in words. */
const spaceOf = ({ space }: Access): string | undefined => space?.replace(/^remote(?=shared)/, "remote ");

/** "heap-buffer-overflow" is the tool's name for a heap buffer overflow. */
const faultOf = ({ detail }: Report): string => detail?.replaceAll("-", " ") ?? "error";

function headlineOf(report: Report): string {
  const access = report.accesses[0] ?? NO_ACCESS;
  const [space, { direction }] = [spaceOf(access), access];
  switch (report.kind) {
    case "out-of-bounds":
    case "misaligned":
    case "invalid-access":
    case "uninitialized-read":
      return words(KINDS[report.kind].label.split(" ")[0], space, NOUNS[direction]);
    case "api-error":
      return words(report.detail ?? "API error", report.api?.call && `from ${report.api.call}`);
    case "barrier-error":
      return report.detail ? `Barrier error (${report.detail.toLowerCase()})` : "Barrier error";
    case "host-race":
      return report.accesses.some((access) => access.stream !== undefined) ? "Stream race" : "Data race";
    case "kernel-race":
      return space ? `${upperFirst(space)}-memory race` : "Data race";
    case "device-assert":
      return words("Assert", report.detail && `(${clip(report.detail, 80)})`, "failed");
    case "host-memory-error":
      return words(upperFirst(faultOf(report)), direction !== "unknown" && `(${direction})`);
    case "undefined-behavior":
    case "crash":
      return words(KINDS[report.kind].label, report.detail && `(${report.detail})`);
    case "unknown":
      return report.message.trim() || KINDS.unknown.label;
    case "hardware-exception":
    case "device-heap-error":
    case "thread-error":
      return upperFirst(report.detail || KINDS[report.kind].label);
    default:
      return KINDS[report.kind].label;
  }
}

export function titleOf(report: Report): string {
  const headline = clip(headlineOf(report), 120);
  return words(report.possible ? `Possible ${headline.toLowerCase()}` : headline, whereOf(report));
}

function actorOf(access: Access, unnamed = "a thread"): string {
  if (access.thread)
    return words(`thread (${access.thread.join()})`, access.block && `of block (${access.block.join()})`);
  const stream = access.stream?.replace(/^(?=(?:[\w-]+ )?default)/, "the ");
  if (access.operation) return words(access.operation.replace(/, (.*)/, " ($1)"), stream && `on ${stream}`);
  if (access.actor === "main thread") return "the main thread";
  return stream ?? access.actor ?? (access.lane === undefined ? unnamed : `lane ${access.lane}`);
}

function objectOf(access: Access): string {
  const [{ size }, space] = [access, spaceOf(access)];
  const memory = words(space, "memory");
  if (size === undefined) return memory;
  return space ? `${bytes(size)} of ${memory}` : bytes(size);
}

function lineOf(report: Report, access: number): string | undefined {
  const frame = locationFrame(report, access);
  if (frame?.file) return `at ${clip(fileName(frame.file), 80)}:${frame.line}`;
  const place = placeOf(report, access);
  return place && `in ${place}`;
}

/** "thread (0,0,0) of block (1,0,0) wrote 4 bytes of global memory" */
function deedOf(report: Report): string {
  const access = report.accesses[0] ?? NO_ACCESS;
  return words(actorOf(access), VERBS[access.direction], objectOf(access));
}

function overrunOf({ allocation }: Report): string {
  if (allocation?.size === undefined || !allocation.relation) return "outside any allocation";
  const { relation, distance = 0, size } = allocation;
  const block = `an allocation of ${bytes(size)}`;
  if (relation === "inside") return `starting inside ${block} and running out of its bounds`;
  // Beyond this the nearest allocation has nothing to do with the access.
  if (distance > 2 ** 30) return "far from any allocation";
  // The tool counts the first byte past the end as 1 byte after it.
  if (relation === "after")
    return distance <= 1 ? `just past the end of ${block}` : `${bytes(distance - 1)} past the end of ${block}`;
  return `${bytes(distance)} before the start of ${block}`;
}

function raceOf(report: Report): string {
  const other = report.accesses[1] ?? NO_ACCESS;
  const first = words(deedOf(report), lineOf(report, 0));
  const second = words(actorOf(other, "another thread"), VERBS[other.direction], "the same memory", lineOf(report, 1));
  const missing = report.kind === "shared-race" ? "barrier" : "synchronization";
  const race = `${first}, and ${second}, with no ${missing} between them`;
  return report.possible ? `it is possible that ${race}` : race;
}

const sizeOf = ({ allocation }: Report): string =>
  allocation?.size === undefined ? "memory" : `an allocation of ${bytes(allocation.size)}`;
const firstActor = (report: Report): string => actorOf(report.accesses[0] ?? NO_ACCESS);
const quoted = (report: Report): string =>
  words(`${report.tool} reported "${clip(report.message, 300)}"`, lineOf(report, 0));
const leakOf = (report: Report): string =>
  words(sizeOf(report), lineOf(report, 0) && `allocated ${lineOf(report, 0)}`, "was never freed");

function hostErrorOf(report: Report): string {
  const { detail = "", accesses, allocation } = report;
  const deed = accesses.length > 0 && words(deedOf(report), lineOf(report, 0));
  if (deed && detail.endsWith("use-after-free")) return `${deed}, in ${sizeOf(report)} that had been freed`;
  if (deed && detail.endsWith("flow") && allocation?.size !== undefined) return `${deed}, ${overrunOf(report)}`;
  return words("AddressSanitizer reported", `"${faultOf(report)}"`, deed ? `when ${deed}` : lineOf(report, 0));
}

const SENTENCES: Record<Kind, (report: Report) => string> = {
  "kernel-race": raceOf,
  "intra-warp-race": raceOf,
  "shared-race": raceOf,
  "host-race": raceOf,
  "unknown-origin-race": (r) => words(deedOf(r), lineOf(r, 0), "while something unseen changed it"),
  "out-of-bounds": (r) => `${deedOf(r)} ${overrunOf(r)}`,
  misaligned: (r) =>
    words(deedOf(r), "at", r.accesses[0]?.address ?? "an address") + ", which is not aligned for that size",
  "invalid-access": (r) => `${deedOf(r)} that it may not access${r.cause ? `: ${r.cause.replace(/\.$/, "")}` : ""}`,
  "hardware-exception": (r) => `the GPU stopped ${firstActor(r)} with "${r.detail ?? r.message}"`,
  leak: leakOf,
  "api-error": (r) =>
    r.api?.call ? words("the call to", r.api.call, lineOf(r, 0), "failed with", r.detail) : quoted(r),
  "use-after-free": (r) => `${sizeOf(r)} may be used after it is freed`,
  "use-before-alloc": (r) => `${sizeOf(r)} may be used before its stream has allocated it`,
  "device-heap-error": (r) => `${firstActor(r)} misused the device's heap: ${(r.detail ?? r.message).toLowerCase()}`,
  "host-api-access": (r) => words("a copy or set", lineOf(r, 0), "reached outside its allocation"),
  "cluster-race": (r) => `${deedOf(r)} in another block of its cluster, which ${r.detail ?? "may not be running"}`,
  "uninitialized-read": (r) => `${deedOf(r)} that nothing had written`,
  "uninitialized-copy": (r) => words("a copy", lineOf(r, 0), "read device memory that nothing had written"),
  "tensor-copy-alarm": (r) =>
    words(r.accesses[0]?.thread ? deedOf(r) : "a copy read device memory", lineOf(r, 0)) +
    ", which a tensor copy had written. initcheck does not see those, and takes the memory for uninitialized",
  "unused-memory": (r) =>
    words(sizeOf(r), lineOf(r, 0) && `allocated ${lineOf(r, 0)}`, "was left partly or wholly unwritten"),
  "barrier-error": (r) => `${firstActor(r)} reached a barrier wrongly: ${(r.detail ?? r.message).toLowerCase()}`,
  "lock-order": (r) =>
    words("mutexes are locked in opposite orders", lineOf(r, 0), lineOf(r, 1) && `and ${lineOf(r, 1)}`) +
    ", which can deadlock",
  "thread-error": quoted,
  "device-assert": (r) => words(firstActor(r), "failed the assert", r.detail && `\`${r.detail}\``, lineOf(r, 0)),
  "host-memory-error": hostErrorOf,
  "host-leak": leakOf,
  "undefined-behavior": (r) => words(`UBSan reported "${clip(r.message, 300)}"`, lineOf(r, 0)),
  crash: (r) => words("the program crashed", r.detail && `with ${r.detail}`, lineOf(r, 0)),
  unknown: quoted,
};

export function sentenceOf(report: Report): string {
  const sentence = SENTENCES[report.kind](report);
  // A sentence that starts with a name, such as cudaMemcpy, keeps the name's case.
  return `${/^[a-z]+ /.test(sentence) ? upperFirst(sentence) : sentence}.`;
}
