-- AlterTable
ALTER TABLE "runs" ADD COLUMN     "gpu_uuid" TEXT;

-- AlterTable
ALTER TABLE "uploads" ADD COLUMN     "shard_count" INTEGER,
ADD COLUMN     "shard_index" INTEGER;

-- CreateTable
CREATE TABLE "nodes" (
    "project_id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "gpus" TEXT[],
    "driver" TEXT,
    "toolkit" TEXT,
    "sanitizer" TEXT,
    "agent" TEXT,
    "last_run_id" INTEGER NOT NULL,
    "last_run_at" TIMESTAMPTZ(3) NOT NULL,
    "last_contact_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "nodes_pkey" PRIMARY KEY ("project_id","name")
);

-- AddForeignKey
ALTER TABLE "nodes" ADD CONSTRAINT "nodes_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "projects"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- The nodes of the runs that are stored already.
INSERT INTO "nodes" ("project_id", "name", "gpus", "driver", "toolkit", "sanitizer", "last_run_id", "last_run_at", "last_contact_at")
SELECT DISTINCT ON (r.project_id, left(r.host, 255))
  r.project_id, left(r.host, 255), array_remove(ARRAY[r.gpu], NULL), r.driver, r.toolkit,
  first_value(r.tool_version) OVER (node ORDER BY r.tool_version IS NULL, r.started_at DESC),
  r.id, r.started_at, max(u.received_at) OVER node
FROM "runs" r JOIN "uploads" u ON u.id = r.upload_id
WHERE r.source = 'run' AND r.host <> ''
WINDOW node AS (PARTITION BY r.project_id, left(r.host, 255))
ORDER BY r.project_id, left(r.host, 255), r.started_at DESC, r.id DESC;
