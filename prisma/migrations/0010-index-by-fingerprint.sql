-- DropIndex
DROP INDEX "findings_project_id_fingerprint_idx";

-- CreateIndex
CREATE INDEX "findings_fingerprint_idx" ON "findings"("fingerprint");
