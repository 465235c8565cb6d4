ALTER TABLE "runs" ADD COLUMN "suite" JSONB;
ALTER TABLE "sightings" ADD COLUMN "tests" TEXT[] DEFAULT ARRAY[]::TEXT[];
ALTER TABLE "findings" ADD COLUMN "tests" TEXT[] DEFAULT ARRAY[]::TEXT[];

-- For the list's menu of tests.
CREATE INDEX "findings_with_tests" ON "findings" ("project_id", "last_seen_at") WHERE "tests" <> '{}';
