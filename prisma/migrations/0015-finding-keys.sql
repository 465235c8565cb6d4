-- The board fills both when it regroups its findings, as it starts.
ALTER TABLE "findings" ADD COLUMN "trace" TEXT, ADD COLUMN "excerpt" TEXT;

CREATE INDEX "findings_trace_idx" ON "findings"("trace");

-- Prisma's schema cannot describe these.
CREATE INDEX "findings_by_excerpt" ON "findings" ("excerpt") WHERE "excerpt" IS NOT NULL;
CREATE INDEX "findings_by_split_source" ON "findings" ("split_from_id") WHERE "split_from_id" IS NOT NULL;
