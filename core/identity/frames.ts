import { joined } from "../group";
import type { Frame, Report, Stack } from "../schema/report";
import { fileName, nameParts } from "../symbols";
import { LIBRARIES, LINKED_IN } from "./libraries";

function classify(frame: Frame): string | null {
  const symbol = frame.function === null ? "" : nameParts(frame.function).join("::");
  // The compiler writes a kernel's host-side stub, though it gives it the kernel's own line.
  if (/(?:^|::)(?:__wrapper)?__device_stub_/.test(symbol)) return "CUDA";

  const path = frame.file?.replaceAll("\\", "/") ?? "";
  const name = fileName(path);
  const hasDirectory = name !== path;
  const module = fileName(frame.module ?? "");
  const library = LIBRARIES.find(
    (rules) =>
      rules.file?.test(name) ||
      (!hasDirectory && rules.place?.test(`${frame.function} in ${name}`)) ||
      rules.module?.test(module) ||
      (hasDirectory ? rules.path?.test(path) : rules.symbol?.test(symbol)),
  );
  if (library) return library.name;
  if (path === "__init__.py") return "Python";
  return frame.file === null ? (LINKED_IN.find(([, names]) => names.test(symbol))?.[0] ?? null) : null;
}

const classified = new WeakMap<Frame, string | null>();

/** The library that a frame belongs to, or null for the user's own code. */
export function libraryOf(frame: Frame): string | null {
  let library = classified.get(frame);
  if (library === undefined) classified.set(frame, (library = classify(frame)));
  return library;
}

export function isLibraryFrame(frame: Frame): boolean {
  return libraryOf(frame) !== null;
}

export function hasLine(frame: Frame): frame is Frame & { file: string; line: number } {
  return frame.file !== null && frame.line !== null;
}

/** The stacks that lead to one access: the device's, then the host's. */
export function stacksOf(report: Report, access = 0): Stack[] {
  return [...stacksOn(report, "device", access), ...stacksOn(report, "host", access)];
}

function stacksOn(report: Report, role: "device" | "host", access: number): Stack[] {
  return report.stacks.filter((stack) => stack.role === role && (stack.access ?? access) === access);
}

/** The frames of one access on one side, innermost first. */
export function framesOf(report: Report, role: "device" | "host", access = 0): Frame[] {
  return joined(stacksOn(report, role, access).map((stack) => stack.frames));
}

/** Where to look first: the innermost line of the user's own code, or else the innermost line at all. */
export function locationFrame(report: Report, access?: number): Frame | null {
  const lined = (end: number): Frame[] => joined(stacksOf(report, end).map((stack) => stack.frames)).filter(hasLine);
  const pick = (frames: Frame[]): Frame | undefined => frames.find((frame) => !isLibraryFrame(frame)) ?? frames[0];
  // A race whose first end has no line at all is still better shown at its other end than nowhere.
  return pick(lined(access ?? 0)) ?? (access === undefined ? pick(lined(1)) : undefined) ?? null;
}
