-- AlterTable
ALTER TABLE "findings" ADD COLUMN     "spans" JSON;

-- AlterTable
ALTER TABLE "projects" ADD COLUMN     "required_checks" JSONB NOT NULL DEFAULT '[]';

-- AlterTable
ALTER TABLE "runs" ADD COLUMN     "faulted" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "former_target" TEXT,
ADD COLUMN     "named" BOOLEAN,
ADD COLUMN     "narrowing" JSONB,
ADD COLUMN     "proof" TEXT NOT NULL DEFAULT 'stated',
ADD COLUMN     "rank_count" INTEGER,
ADD COLUMN     "rank_index" INTEGER;

-- CreateTable
CREATE TABLE "retirements" (
    "project_id" INTEGER NOT NULL,
    "kind" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "by" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "retirements_pkey" PRIMARY KEY ("project_id","kind","name")
);

-- CreateIndex
CREATE INDEX "runs_project_id_former_target_idx" ON "runs"("project_id", "former_target");

-- CreateIndex
CREATE INDEX "runs_project_id_shard_count_idx" ON "runs"("project_id", "shard_count");

-- AddForeignKey
ALTER TABLE "retirements" ADD CONSTRAINT "retirements_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "projects"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- The first release did not keep a proof, so the branch that it stored stands as stated.
UPDATE "runs" SET "proof" = 'none' WHERE "branch" IS NULL;

-- It gave every pasted log one target, and took a paste with no commit for the default branch's.
UPDATE "runs" SET "proof" = 'none', "named" = false WHERE "target" = 'pasted log' AND "commit" IS NULL;

UPDATE "runs" SET "faulted" = true WHERE "id" IN (
    SELECT s."run_id" FROM "findings" f JOIN "sightings" s ON s."finding_id" = f."id"
    WHERE f."kind" IN ('out-of-bounds', 'misaligned', 'invalid-access', 'hardware-exception', 'device-heap-error', 'barrier-error')
        OR f."kind" = 'unknown' AND (s."sites" -> 0 -> 'report' -> 'stacks')::jsonb @> '[{"role": "device"}]');
