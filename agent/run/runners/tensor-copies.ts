// initcheck does not see tensor copies (TMA), and calls what they wrote uninitialized. Nothing in such a report tells it
// from a true one. So the program runs again with a library that marks those bytes: a report that is gone was false.
import { once } from "node:events";
import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Site } from "@/core/schema/report";
import type { Machine, Reason } from "@/core/schema/upload";
import { Tail } from "@/agent/shared/tail";
import { findBuildTools } from "../cusan/build-tools";
import { type Lack, provideLibrary } from "../cusan/libraries";
import type { RunRequest } from "./runner";
import { type Flag, withValue } from "./sanitizer-flags";
import { filesIn } from "./sanitizer-logs";

export const TENSOR_COPIES = "initcheck does not see tensor copies, and calls what they wrote uninitialized";

/** Hopper's. */
const FIRST_WITH_TENSOR_COPIES = 9;
const MANY_REPORTS = 200;
const POLL_MS = 500;

export const hasTensorCopies = ({ computeCapability = "" }: Machine): boolean =>
  parseFloat(computeCapability) >= FIRST_WITH_TENSOR_COPIES;

export function mayFollowTensorCopy({ report: { kind, accesses } }: Site): boolean {
  return kind === "uninitialized-copy" || (kind === "uninitialized-read" && accesses[0]?.space !== "shared");
}

/** For a launch that went without the library. */
export const lackNotes = (sites: Site[], { message }: Reason): string[] =>
  sites.some(mayFollowTensorCopy) ? [`${TENSOR_COPIES}. Those cannot be told from true reports, since ${message}`] : [];

/** The library creates it at its first mark. */
export const markedFile = (scratch: string): string => join(scratch, "marked");

async function libraryFor({ command, cwd, interrupt, environment = process.env }: RunRequest): Promise<string | Lack> {
  return provideLibrary("initcheck", await findBuildTools({ command, cwd, environment }), interrupt);
}

/**
 * The tool reports each element of a product, a few hundred a second, and goes on at that pace past its print limit.
 * So a launch that has begun to do so is of no more use, if the library can be had.
 */
export async function untilManyUnwritten(request: RunRequest, printLimit: number, over: AbortSignal): Promise<void> {
  const enough = Math.min(MANY_REPORTS, printLimit || Infinity);
  const tails = new Map<string, Tail>();
  for (let count = 0; count < enough;) {
    await sleep(POLL_MS, undefined, { signal: over });
    for (const file of await filesIn(request.scratch, "text-")) {
      const tail = tails.get(file) ?? new Tail(file, Infinity);
      tails.set(file, tail);
      for (const line of tail.lines()) if (/^=+ +Uninitialized (?:__global__|access)/.test(line)) count++;
    }
  }
  if (typeof (await libraryFor(request)) !== "string") await once(over, "abort");
}

/** The tool's flags with the library among them. */
export async function withMarks(flags: Flag[], request: RunRequest): Promise<Flag[] | { refused: Reason }> {
  const library = await libraryFor(request);
  if (typeof library !== "string") {
    return { refused: { code: "tool-failed", message: `${library.cause}. ${library.fix}` } };
  }
  // The loader has no way to quote a space in a path.
  const link = join(request.scratch, "marks.so");
  await symlink(library, link);
  return withValue(flags, "--preload-library", (own) => (own ? `${own},${link}` : link));
}
