-- DropIndex
DROP INDEX "findings_project_id_last_seen_at_id_idx";

-- AlterTable
ALTER TABLE "findings" ADD COLUMN     "stamp" BIGSERIAL NOT NULL;

-- CreateIndex
CREATE INDEX "findings_project_id_stamp_idx" ON "findings"("project_id", "stamp");

-- A trigger, so that no writer can forget, a board of an earlier release included.
CREATE FUNCTION stamp_finding() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.stamp := nextval('findings_stamp_seq');
    RETURN NEW;
END $$;

CREATE TRIGGER stamp_new BEFORE INSERT ON "findings" FOR EACH ROW WHEN (NEW.stamp IS NULL) EXECUTE FUNCTION stamp_finding();
CREATE TRIGGER stamp_changed BEFORE UPDATE ON "findings" FOR EACH ROW EXECUTE FUNCTION stamp_finding();
