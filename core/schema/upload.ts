import { z } from "zod";
import { suiteSchema } from "./suite";
import { MAX_RULES, ruleSchema } from "./rule";
import { MAX_SHARDS, REASON_CODES, REVIEWS, STATUSES, TOOLS } from "./vocabulary";
import { siteSchema, snippetSchema } from "./report";

/** The version of an upload, on the wire and in the spool. Fields may be added within a version if they are optional. */
export const UPLOAD_VERSION = 1;

/** The most of each stream that a run keeps, in characters. */
export const MAX_OUTPUT = 16 * 1024;

export const slugSchema = z
  .string()
  .regex(/^[a-z0-9][a-z0-9._-]{0,63}$/, "use 1 to 64 lower-case letters, digits, '.', '_' or '-'");

const reasonSchema = z.object({ code: z.enum(REASON_CODES), message: z.string() });

/** The node that a run was made on. */
const machineSchema = z.object({
  host: z.string().optional(),
  gpu: z.string().optional(),
  /** Of each GPU or MIG instance that the run was given, with commas between them. */
  gpuUuid: z.string().optional(),
  computeCapability: z.string().optional(),
  driver: z.string().optional(),
  toolkit: z.string().optional(),
  toolVersion: z.string().optional(),
});

export const MAX_NODE_NAME = 255;

/** The node that an upload's runs were made on, under a name that outlives a container's host name. */
const nodeSchema = z.object({
  name: z.string().min(1).max(MAX_NODE_NAME),
  /** The model of each GPU that it showed. */
  gpus: z.array(z.string()),
  /** The agent's version. */
  agent: z.string(),
});

/** The target of a run that only says that a shard of a list had nothing for its tool. */
export const EMPTY_SHARD = "(nothing in this shard)";

/** One target under one tool. Its outcome follows from `sites` and `reasons`: see `verdictOf`. */
export const runSchema = z.object({
  target: z.string().min(1).max(500),
  /** Whether a person named the target. Otherwise the name follows from the command or from the log's file name. */
  named: z.boolean().optional(),
  /** The default name that the first release gave this target, if that was another. A secret in it reads `***`. */
  formerTarget: z.string().min(1).max(500).optional(),
  /** Null for a log that does not name its tool. */
  tool: z.enum(TOOLS).nullable(),
  source: z.enum(["run", "import", "sample"]),
  /** The name of the file that an imported run was read from. */
  logName: z.string().optional(),
  startedAt: z.iso.datetime(),
  durationMs: z.number().nonnegative().optional(),
  /** The program and its arguments. */
  command: z.array(z.string()).optional(),
  /** The command line that shows the same reports without Raceboard. */
  reproduce: z.array(z.string()).optional(),
  /** The working directory, relative to the checkout. */
  directory: z.string().optional(),
  exit: z.object({ code: z.int32().nullable(), signal: z.string().nullable() }).optional(),
  /** Set when something kept the tool from checking everything, such as a kernel filter or a suppression file. */
  filtered: z.boolean().optional(),
  /**
   * Each flag or variable that did so, with its value: `--kernel-name`, `GTEST_FILTER`. A run is at least as wide as
   * another if the other has all of its entries. A filtered run with none does not say what it left out.
   */
  narrowing: z.record(z.string(), z.string()).optional(),
  /** Set when this is one rank's share of a launch, and the other ranks upload theirs. Counted from 0. */
  rank: z.object({ index: z.int32().nonnegative(), count: z.int32().positive() }).optional(),
  machine: machineSchema,
  buildId: z.string().max(200).optional(),
  /** Why the run is not complete; empty if it is. */
  reasons: z.array(reasonSchema),
  /** What the tool said that is neither a report nor a failure. */
  notes: z.array(z.string()),
  /** The detector's own counts, and the options in effect, with those defaults that differ between its releases. */
  counters: z.record(z.string(), z.number()).optional(),
  settings: z.record(z.string(), z.string()).optional(),
  /** The end of what the program printed, kept only if it failed with no finding. */
  output: z.object({ stdout: z.string().max(MAX_OUTPUT), stderr: z.string().max(MAX_OUTPUT) }).optional(),
  /** Set when the program was seen to run tests. */
  suite: suiteSchema.optional(),
  sites: z.array(siteSchema),
  snippets: z.array(snippetSchema),
});

/** Which of the jobs that share a commit's tests this is, counted from 1. */
export const shardSchema = z
  .object({ index: z.int32().positive(), count: z.int32().positive().max(MAX_SHARDS) })
  .refine(({ index, count }) => index <= count, "a shard's index cannot be above its count");

/** A target of a list that checked nothing under a tool, by its own choice or its author's. */
const skipSchema = z.object({ target: runSchema.shape.target, tool: z.enum(TOOLS) });

/** Why the code that ran is taken for the named branch's. */
const proofSchema = z.enum([
  /** The caller named the branch. */
  "stated",
  /** A CI job has checked out the commit that it names. */
  "ci",
  /** The remote's branch contains HEAD, or the local one does where there is no remote. */
  "git",
  "none",
]);

export const uploadSchema = z.object({
  version: z.literal(UPLOAD_VERSION),
  /** Chosen by the sender, so that an upload sent twice counts once. */
  id: z.uuid(),
  project: slugSchema,
  /** Set when nobody named the project: stands for the agent's token at the time, whose project it then goes to. */
  tokenMark: z.string().max(64).optional(),
  /** Null when unknown. */
  branch: z.string().trim().min(1).max(500).nullable(),
  /** Absent when the sender did not look for any. */
  proof: proofSchema.optional(),
  commit: z.string().trim().min(1).max(200).nullable(),
  committedAt: z.iso.datetime().optional(),
  /** Whether the checkout had uncommitted changes, or source files that git does not track. */
  dirty: z.boolean().optional(),
  pr: z.int32().positive().nullable(),
  /** Set when `commit` is one that a merge queue has made to try, and waits to hear of. There is then no `pr`. */
  mergeQueue: z.boolean().optional(),
  shard: shardSchema.optional(),
  /** In place of `shard` when the shards divide a list, so that each run is of a whole target. */
  listShard: shardSchema.optional(),
  /** What the list skipped, so that a retry also answers for the targets that it has no run of. */
  skipped: z.array(skipSchema).optional(),
  node: nodeSchema.optional(),
  /** The default branch as the sender knows it: a hint for a project that has none set. */
  defaultBranch: z.string().min(1).max(500).optional(),
  /** The rules of the checkout's suppression file, which hold for these runs. Absent if there was no checkout. */
  suppressions: z.array(ruleSchema).max(MAX_RULES).optional(),
  runs: z.array(runSchema).min(1),
});

export const locationSchema = z.object({ file: z.string(), line: z.number() });

const receiptFindingSchema = z.object({
  id: z.string(),
  title: z.string(),
  location: locationSchema.nullable(),
  /** Reports in this upload. */
  count: z.number(),
  status: z.enum(STATUSES),
  review: z.enum(REVIEWS),
  isNew: z.boolean(),
  suppressed: z.boolean().optional(),
  gates: z.boolean(),
  url: z.string(),
});

/** The board's answer to `PUT /api/v1/projects/:slug/uploads/:id`, the same each time the upload is sent. */
export const receiptSchema = z.object({
  id: z.string(),
  /** Whether the board had this upload already. */
  duplicate: z.boolean(),
  /** Set when someone has removed it from the board since. It is not stored again. */
  removed: z.boolean().optional(),
  /** In the upload's order. */
  runs: z.array(z.object({ id: z.string(), url: z.string() })),
  /** Each finding that the upload's runs saw, once. */
  findings: z.array(receiptFindingSchema),
  /** The gating findings that earlier runs of the same target and tool saw at this commit, and these runs missed. */
  earlier: z.array(receiptFindingSchema).optional(),
});

/** The board's answer to `GET /api/v1/token`. Only an agent's token has a project. */
export const tokenFactsSchema = z.object({ project: slugSchema.nullable() });

/** The body of every refusal from the API. */
export const apiErrorSchema = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

export type Reason = z.infer<typeof reasonSchema>;
export type Machine = z.infer<typeof machineSchema>;
export type NodeFacts = z.infer<typeof nodeSchema>;
export type Proof = z.infer<typeof proofSchema>;
export type TokenFacts = z.infer<typeof tokenFactsSchema>;
export type Run = z.infer<typeof runSchema>;
export type Shard = z.infer<typeof shardSchema>;
export type Skip = z.infer<typeof skipSchema>;
export type Upload = z.infer<typeof uploadSchema>;
export type Location = z.infer<typeof locationSchema>;
export type Receipt = z.infer<typeof receiptSchema>;
