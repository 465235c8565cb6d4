import { changeItemSchema, retirableSchema } from "@/app/_server/domains/manage/record";
import { retirementSchema } from "@/app/_server/domains/manage/retirements";
import { uploadSummarySchema } from "@/app/_server/domains/manage/upload-summary";
import { sliceQuerySchema } from "@/app/_server/platform/http/slice";
import { items, slice } from "./answers";
import type { Operation } from "./operations";

const PROJECT = "/projects/{slug}";
const changes = { query: sliceQuerySchema, answer: slice(changeItemSchema) };

export const MANAGE_OPERATIONS: Record<string, Operation> = {
  [`GET ${PROJECT}/uploads/{id}`]: { summary: "What removing an upload would take away", answer: uploadSummarySchema },
  [`DELETE ${PROJECT}/uploads/{id}`]: { summary: "Remove an upload, for good", answer: uploadSummarySchema },
  [`DELETE ${PROJECT}`]: { summary: "Delete a project with all that it holds", answer: changeItemSchema.shape.change },
  [`DELETE ${PROJECT}/names/{id}`]: { summary: "Stop a renamed project from answering to a former name" },
  [`GET ${PROJECT}/retirements`]: { summary: "List retired targets and GPUs", answer: items(retirementSchema) },
  [`POST ${PROJECT}/retirements`]: {
    summary: "Retire a target or GPU",
    body: retirableSchema,
    creates: retirementSchema,
  },
  [`DELETE ${PROJECT}/retirements`]: { summary: "Bring one back", query: retirableSchema, answer: retirableSchema },
  [`GET ${PROJECT}/changes`]: { summary: "Who removed, renamed, retired or set what, newest first", ...changes },
  "GET /deleted-projects": { summary: "Who deleted which project, newest first", ...changes },
};
