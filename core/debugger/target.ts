import { z } from "zod";
import { framesOf, hasLine, isLibraryFrame } from "../identity/frames";
import type { Report, Snippet } from "../schema/report";
import { fileName } from "../base/symbols";

const index = z.int32().nonnegative();
const dim3 = z.tuple([index, index, index]);

/** gdb's quoting has no escapes, so a path that could end its quotes or its line is not written at all. */
const pathSchema = z
  .string()
  .max(1000)
  .regex(/^[^\p{C}\u2028\u2029"'`\\]+$/u, "gdb cannot be given a path with quotes, backslashes or control characters");

/** Where to stop in device code. With no block or thread, any will do. */
export const debugTargetSchema = z.object({
  file: pathSchema,
  line: z.int32().positive(),
  block: dim3.optional(),
  thread: dim3.optional(),
});

export type DebugTarget = z.infer<typeof debugTargetSchema>;

/** The place of a report's first access on the device that has one, or why there is none. */
export function debugTargetOf(report: Report, snippets: readonly Snippet[]): DebugTarget | { why: string } {
  const ends = [0, 1].map((end) => ({ access: report.accesses[end], frames: framesOf(report, "device", end) }));
  if (ends.every(({ frames }) => frames.length === 0)) return { why: "it is not in device code" };
  const end = ends.find(({ frames }) => frames.some(hasLine));
  const lined = end?.frames.filter(hasLine) ?? [];
  const frame = lined.find((each) => !isLibraryFrame(each)) ?? lined[0];
  if (!frame) return { why: "its device code has no line information: build it with -G or -lineinfo" };

  // gdb finds a file by the end of its path, so the same script serves any checkout.
  const inCheckout = snippets.find(({ file }) => file === frame.file)?.path;
  const file = pathSchema.safeParse(inCheckout).data ?? fileName(frame.file);
  const { block, thread } = end?.access ?? {};
  const { data, error } = debugTargetSchema.safeParse({ file, line: frame.line, block, thread });
  return data ?? { why: error.issues[0]?.message ?? "its place cannot be given to gdb" };
}

/** "src/a.cu:12 in block (1,0,0), thread (5,0,0)" */
export function describeTarget({ file, line, block, thread }: DebugTarget): string {
  const who = [block && `block (${block.join()})`, thread && `thread (${thread.join()})`].filter(Boolean);
  return `${file}:${line} in ${who.join(", ") || "any thread"}`;
}
