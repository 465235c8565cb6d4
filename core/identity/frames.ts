import { joined } from "../base/group";
import { rememberingFor } from "../base/remember";
import type { Frame, Report, Stack } from "../schema/report";
import { baseName, fileName, nameParts } from "../base/symbols";
import { installedWith, THIRD_PARTY } from "./installed";
import { LIBRARIES, LINKED_IN } from "./libraries";

const symbolOf = (frame: Frame): string => (frame.function === null ? "" : nameParts(frame.function).join("::"));

/** The compiler writes a kernel's host-side stub, though it gives it the kernel's own line. */
export function isLaunchStub(frame: Frame): boolean {
  return !!frame.function?.includes("__device_stub_") && /^(?:__wrapper)?__device_stub_/.test(baseName(frame.function));
}

function classify(frame: Frame): string | null {
  if (isLaunchStub(frame)) return "CUDA";
  const symbol = symbolOf(frame);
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
  const linkedIn = frame.file === null ? LINKED_IN.find(([, names]) => names.test(symbol))?.[0] : undefined;
  return linkedIn ?? installedWith(frame);
}

/** The library that a frame belongs to as far as the log alone shows, by its place and its names. */
export const apparentLibraryOf = rememberingFor(classify);

/** The library that a frame belongs to, or null for the user's own code. The word of an agent's checkout comes first. */
export function libraryOf(frame: Frame): string | null {
  if (frame.owner === "user") return null;
  return apparentLibraryOf(frame) ?? (frame.owner === "library" ? THIRD_PARTY : null);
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

/** The qualified name of the kernel that makes an access, from its stack or from CuSan's words for it. */
function kernelNameOf(report: Report, access: number): string | undefined {
  const { operation } = report.accesses[access] ?? {};
  const named = operation?.replace(/^kernel |, (?:argument|variable|in graph) .*/g, "");
  const symbol = named ?? framesOf(report, "device", access).at(-1)?.function;
  return symbol ? nameParts(symbol).join("::") : undefined;
}

/**
 * The host's frames of one access, less the function that nvcc writes for each kernel to launch it by. That has the
 * kernel's name, file and line, shows only where it was not inlined, and would hide the line of the launch.
 */
export function callFramesOf(report: Report, access = 0): Frame[] {
  const frames = framesOf(report, "host", access);
  const kernel = frames.length > 1 ? kernelNameOf(report, access) : undefined;
  const calls = frames.filter((frame, i) => {
    if (frame.function === null || frame.file?.endsWith(".py") || i === frames.length - 1) return true;
    // compute-sanitizer's text leaves stubs out, and its XML must agree with that.
    const followsStub = report.kind === "host-race" && isStubOf(frames[i - 1], baseName(frame.function));
    return symbolOf(frame) !== kernel && !followsStub;
  });
  return calls.some((frame) => !isLibraryFrame(frame)) ? calls : frames;
}

/** nvcc's stubs hold the kernel's mangled name, or for a template its plain one. Clang's are called by the user. */
function isStubOf(frame: Frame | undefined, kernel: string): boolean {
  const stub = frame?.function?.includes("__device_stub_") ? baseName(frame.function) : "";
  const [, mangled, plain] = /^__device_stub_(_Z.*)|^__wrapper__device_stub_(.*)/.exec(stub) ?? [];
  return (mangled ? baseName(mangled) : plain) === kernel;
}

/** Where to look first: the innermost line of the user's own code, or else the innermost line at all. */
export function locationFrame(report: Report, access?: number): Frame | null {
  const pick = (end: number): Frame | undefined => {
    const device = framesOf(report, "device", end).filter(hasLine);
    const own = device.find((frame) => !isLibraryFrame(frame));
    if (own && report.kind !== "host-race") return own;
    const host = callFramesOf(report, end).filter(hasLine);
    return host.find((frame) => !isLibraryFrame(frame)) ?? own ?? device[0] ?? host[0];
  };
  // A race whose first end has no line at all is still better shown at its other end than nowhere.
  return pick(access ?? 0) ?? (access === undefined ? pick(1) : undefined) ?? null;
}
