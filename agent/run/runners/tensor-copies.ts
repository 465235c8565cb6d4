// initcheck does not see tensor copies (TMA), and calls what they wrote uninitialized. Nothing in such a report tells it
// from a true one. So the program runs again with a library that marks those bytes: a report that is gone was false.
import { symlink } from "node:fs/promises";
import { join } from "node:path";
import type { Site } from "@/core/schema/report";
import type { Machine, Reason } from "@/core/schema/upload";
import { findBuildTools } from "../cusan/build-tools";
import { provideLibrary } from "../cusan/libraries";
import type { RunRequest } from "./runner";
import { type Flag, withValue } from "./sanitizer-flags";

/** Hopper's. */
const FIRST_WITH_TENSOR_COPIES = 9;

export const hasTensorCopies = ({ computeCapability = "" }: Machine): boolean =>
  parseFloat(computeCapability) >= FIRST_WITH_TENSOR_COPIES;

export function mayFollowTensorCopy({ report: { kind, accesses } }: Site): boolean {
  return kind === "uninitialized-copy" || (kind === "uninitialized-read" && accesses[0]?.space !== "shared");
}

/** The library creates it at its first mark. */
export const markedFile = (scratch: string): string => join(scratch, "marked");

/** The tool's flags with the library among them. */
export async function withMarks(flags: Flag[], request: RunRequest): Promise<Flag[] | { refused: Reason }> {
  const { command, cwd, scratch, interrupt, environment = process.env } = request;
  const library = await provideLibrary("initcheck", await findBuildTools({ command, cwd, environment }), interrupt);
  if (typeof library !== "string") {
    return { refused: { code: "tool-failed", message: `${library.cause}. ${library.fix}` } };
  }
  // The loader has no way to quote a space in a path.
  const link = join(scratch, "marks.so");
  await symlink(library, link);
  return withValue(flags, "--preload-library", (own) => (own ? `${own},${link}` : link));
}
