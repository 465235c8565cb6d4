import { z } from "zod";
import { KIND_NAMES } from "./kinds";
import { TOOLS } from "./vocabulary";

/** A 64-bit value, which JSON numbers cannot hold. */
const hex = z.string().regex(/^0x[0-9a-f]{1,16}$/);
const count = z.number().int().nonnegative();
const dim3 = z.tuple([count, count, count]);

const frameSchema = z.object({
  /** As the tool printed it: mangled or not, with or without arguments. */
  function: z.string().nullable(),
  file: z.string().nullable(),
  line: z.int32().positive().nullable(),
  column: count.optional(),
  /** An offset into the kernel or module. */
  pc: hex.optional(),
  module: z.string().optional(),
  buildId: z.string().optional(),
  /** Whose code it is, where the checkout or the project's rule says otherwise than the frame's place and names. */
  owner: z.enum(["user", "library"]).optional(),
  /** The file relative to the checkout, in a run that carries no source to say so. */
  path: z.string().optional(),
});

const stackSchema = z.object({
  /**
   * `device` and `host` stacks lead to an access; a kernel's `host` stack is its launch. `allocation` is where the
   * memory came from, and `context` is anything else, such as a thread's creation.
   */
  role: z.enum(["device", "host", "allocation", "context"]),
  /** The index of the access that it leads to. Absent when it belongs to the whole report. */
  access: count.optional(),
  label: z.string(),
  /** Innermost first. */
  frames: z.array(frameSchema),
});

const accessSchema = z.object({
  direction: z.enum(["read", "write", "atomic", "unknown"]),
  /** `global`, `shared`, `local`, `pinned`… */
  space: z.string().optional(),
  size: count.optional(),
  address: hex.optional(),
  thread: dim3.optional(),
  block: dim3.optional(),
  lane: count.optional(),
  /** Who acts on the host's side, such as "main thread" or "thread T4". */
  actor: z.string().optional(),
  /** The CUDA stream, when the access is a stream's work. */
  stream: z.string().optional(),
  /** The work that makes the access, such as "kernel fill, argument 1" or "cudaMemcpyAsync". */
  operation: z.string().optional(),
});

const allocationSchema = z.object({
  address: hex.optional(),
  size: count.optional(),
  /** A variable's name, or words such as "pinned memory". */
  name: z.string().optional(),
  /** Where the access lies, and how many bytes away as the tool counts them. */
  relation: z.enum(["before", "inside", "after"]).optional(),
  distance: count.optional(),
});

/** One block of a tool's output. */
export const reportSchema = z.object({
  tool: z.enum(TOOLS),
  kind: z.enum(KIND_NAMES),
  /** What sets the report apart within its kind, the same in every format: an error's name, a barrier's fault. */
  detail: z.string().optional(),
  /** The CUDA call that failed, and its numeric result. */
  api: z.object({ call: z.string().optional(), code: count.optional() }).optional(),
  severity: z.enum(["error", "warning"]),
  /** The tool's own first line. */
  message: z.string(),
  /** A race has two, in the order that the tool prints them. */
  accesses: z.array(accessSchema),
  stacks: z.array(stackSchema),
  allocation: allocationSchema.optional(),
  /** The bytes that both ends of a race touch. */
  overlap: z.object({ address: hex, size: count }).optional(),
  /** Set when the tool could not tell exactly which bytes a kernel touches. */
  possible: z.boolean().optional(),
  /** Why the access is invalid, in the tool's words, where the kind does not say. */
  cause: z.string().optional(),
  /** The tool's advice, such as the synchronization that would order a race. */
  hint: z.string().optional(),
  /** The rank or process that printed it. */
  origin: z.string().optional(),
  raw: z.string(),
});

/** The reports of one run that have the same PC and kind, told by the first of them. */
export const siteSchema = z.object({
  report: reportSchema,
  count: z.number().int().positive(),
  /** The tests that were running when it was reported, where that is known. */
  tests: z.array(z.string()).optional(),
  /** What followed from this fault, such as sticky API errors. Not part of `count`. */
  consequences: z.array(z.object({ report: reportSchema, count: z.number().int().positive() })),
});

/** Source lines around a frame. */
export const snippetSchema = z.object({
  /** The file as the frames name it. */
  file: z.string(),
  /** The same file, relative to the checkout. */
  path: z.string(),
  firstLine: z.int32().positive(),
  lines: z.array(z.string()),
  /** By line number, how many lines of the checkout read like that one, if more than one. */
  copies: z.record(z.string(), count).optional(),
});

export type Frame = z.infer<typeof frameSchema>;
export type Stack = z.infer<typeof stackSchema>;
export type Access = z.infer<typeof accessSchema>;
export type Allocation = z.infer<typeof allocationSchema>;
export type Report = z.infer<typeof reportSchema>;
export type Site = z.infer<typeof siteSchema>;
export type Snippet = z.infer<typeof snippetSchema>;
export type Dim3 = z.infer<typeof dim3>;
