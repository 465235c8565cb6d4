// Every route of the API, with the schemas that it validates by. A test holds this table against app/api.
import { z } from "zod";
import { transcriptSchema } from "@/core/debugger/script";
import { debugTargetSchema } from "@/core/debugger/target";
import { EXPORTS } from "@/core/exports/formats";
import { partSchema } from "@/core/identity/parts";
import { receiptSchema, tokenFactsSchema, uploadSchema } from "@/core/schema/upload";
import { oneTestSchema } from "@/core/suites/one-test";
import { ruleSchema, selectorSchema } from "@/core/schema/rule";
import { deliveryItemSchema } from "@/app/_server/platform/deliveries/list";
import { exportQuerySchema } from "@/app/_server/reactions/exports/findings";
import { findingItemSchema } from "@/app/_server/domains/findings/list";
import { findingsQuerySchema, SORT_COLUMNS } from "@/app/_server/domains/findings/list-query";
import { logOptionsSchema } from "@/app/_server/domains/ingest/log-upload";
import { nodeItemSchema } from "@/app/_server/domains/nodes/list";
import { newProjectSchema } from "@/app/_server/domains/projects";
import { settingsChangeSchema, settingsSchema } from "@/app/_server/domains/manage/settings";
import { bulkChangeSchema, reviewChangeSchema } from "@/app/_server/domains/review/edit";
import { mergeSchema } from "@/app/_server/domains/review/merge";
import { ruleChangeSchema } from "@/app/_server/domains/suppressions/edit";
import { ruleExportSchema, ruleImportSchema } from "@/app/_server/domains/suppressions/files";
import { ruleItemSchema } from "@/app/_server/domains/suppressions/list";
import { sliceQuerySchema } from "@/app/_server/platform/http/slice";
import { ACCESS_OPERATIONS } from "./access";
import { anyObject, items, slice } from "./answers";
import { MANAGE_OPERATIONS } from "./manage";

export interface Operation {
  summary: string;
  query?: z.ZodObject;
  /** JSON of this shape, or bytes of one of these media types. */
  body?: z.ZodType | string[];
  /** JSON of this shape, or a file of one of these media types. Absent, a JSON object. */
  answer?: z.ZodType | string[];
  /** In place of `answer`, where that is something new and the status 201. */
  creates?: z.ZodType;
  /** By default 200. */
  statuses?: number[];
  /** Whether it needs no token. */
  open?: true;
}

/** In an address, an order is a list of columns, each with a minus for descending. */
const sort = z.array(z.enum(SORT_COLUMNS.flatMap((column) => [column, `-${column}`]))).optional();

const PROJECT = "/projects/{slug}";
const FINDING = `${PROJECT}/findings/{id}`;
const RULES = `${PROJECT}/suppressions`;

/** By tag, then by method and path. */
export const OPERATIONS: Record<string, Record<string, Operation>> = {
  Board: {
    "GET /health": { summary: "Whether the database answers", open: true },
    "GET /metrics": { summary: "This process's metrics, for Prometheus", answer: ["text/plain"] },
    "GET /token": { summary: "The project that an agent token uploads to", answer: tokenFactsSchema },
    "GET /openapi.json": { summary: "This document" },
  },
  Projects: {
    "GET /projects": { summary: "List projects", answer: items(newProjectSchema) },
    "POST /projects": { summary: "Create a project", body: newProjectSchema, creates: newProjectSchema },
    [`GET ${PROJECT}`]: { summary: "Read a project's settings", answer: settingsSchema },
    [`PATCH ${PROJECT}`]: {
      summary: "Rename a project, or change its settings",
      body: settingsChangeSchema,
      answer: settingsSchema,
    },
    [`GET ${PROJECT}/activity`]: { summary: "A value that changes whenever the project's results do" },
  },
  Access: ACCESS_OPERATIONS,
  Mistakes: MANAGE_OPERATIONS,
  Results: {
    [`PUT ${PROJECT}/uploads/{id}`]: {
      summary: "Store an upload, once however often it is sent",
      body: uploadSchema,
      answer: receiptSchema,
      statuses: [200, 201],
    },
    [`POST ${PROJECT}/logs`]: {
      summary: "Read a log, or a form whose parts are logs named `log`, and store a run for each",
      query: logOptionsSchema.omit({ project: true }),
      body: ["application/octet-stream", "multipart/form-data"],
      creates: receiptSchema,
    },
  },
  Nodes: {
    [`GET ${PROJECT}/nodes`]: {
      summary: "List the nodes that have run the project's targets",
      query: sliceQuerySchema,
      answer: slice(nodeItemSchema),
    },
  },
  Findings: {
    [`GET ${PROJECT}/findings`]: {
      summary: "List findings",
      query: findingsQuerySchema.extend({ sort }),
      answer: slice(findingItemSchema).extend({ nextCursor: z.string().nullable() }),
    },
    [`PATCH ${PROJECT}/findings`]: { summary: "Review or assign several findings", body: bulkChangeSchema },
    [`GET ${FINDING}`]: { summary: "Read a finding", answer: findingItemSchema },
    [`PATCH ${FINDING}`]: {
      summary: "Review or assign a finding",
      body: reviewChangeSchema,
      answer: findingItemSchema,
    },
    [`GET ${FINDING}/evidence`]: { summary: "The runs behind a finding's status" },
    [`GET ${FINDING}/history`]: { summary: "What has happened to a finding" },
    [`POST ${FINDING}/merge`]: { summary: "Merge findings into this one", body: mergeSchema },
    [`POST ${FINDING}/unmerge`]: { summary: "Take this finding out of the one that it was merged into" },
    [`POST ${FINDING}/split`]: {
      summary: "Move a part of a finding to a new one",
      body: partSchema,
      creates: findingItemSchema,
    },
    [`POST ${PROJECT}/actions/{id}/undo`]: { summary: "Undo an edit or a merge" },
  },
  Suppressions: {
    [`GET ${RULES}`]: { summary: "List rules", answer: items(ruleItemSchema) },
    [`POST ${RULES}`]: { summary: "Add a rule", body: ruleSchema, creates: ruleItemSchema },
    [`PATCH ${RULES}/{id}`]: {
      summary: "Change a rule's patterns, reason or expiry",
      body: ruleChangeSchema,
      answer: ruleItemSchema,
    },
    [`DELETE ${RULES}/{id}`]: { summary: "Remove a rule", answer: ruleSchema },
    [`POST ${RULES}/preview`]: { summary: "The findings that a rule would match", body: selectorSchema },
    [`POST ${RULES}/import`]: { summary: "Add the rules of a suppression file", body: ruleImportSchema },
    [`GET ${RULES}/export`]: {
      summary: "The rules as a suppression file",
      query: ruleExportSchema,
      answer: ["text/plain", "application/json"],
    },
  },
  Exports: {
    [`GET ${PROJECT}/export`]: {
      summary: "All findings that pass the filters, as a file",
      query: exportQuerySchema.extend({ sort }),
      answer: Object.values(EXPORTS).map(({ mediaType }) => mediaType),
    },
    [`GET ${FINDING}/markdown`]: { summary: "A finding as a report for upstream", answer: ["text/markdown"] },
  },
  Debugger: {
    [`GET ${FINDING}/debug`]: {
      summary: "Where cuda-gdb should stop, and its script",
      answer: z.object({ target: debugTargetSchema, script: z.string(), test: oneTestSchema.optional() }),
    },
    [`GET ${FINDING}/transcripts`]: { summary: "A finding's newest transcripts", answer: items(transcriptSchema) },
    [`POST ${FINDING}/transcripts`]: {
      summary: "Attach a transcript to a finding",
      body: transcriptSchema,
      creates: anyObject,
    },
    [`POST ${PROJECT}/runs/{id}/transcripts`]: {
      summary: "Attach a transcript to a run",
      body: transcriptSchema,
      creates: anyObject,
    },
  },
  Deliveries: {
    [`GET ${PROJECT}/deliveries`]: {
      summary: "List comments and webhook messages, with their failures",
      answer: items(deliveryItemSchema),
    },
    [`POST ${PROJECT}/deliveries/{id}/retry`]: { summary: "Try a delivery again", statuses: [202] },
    [`POST ${PROJECT}/deliveries/{id}/dismiss`]: { summary: "Give up a failing delivery", answer: deliveryItemSchema },
    [`POST ${PROJECT}/webhook/test`]: { summary: "Send the webhook a test message", statuses: [202] },
  },
};
