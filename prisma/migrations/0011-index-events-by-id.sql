-- DropIndex
DROP INDEX "finding_events_project_id_at_idx";

-- CreateIndex
CREATE INDEX "finding_events_project_id_id_idx" ON "finding_events"("project_id", "id");
