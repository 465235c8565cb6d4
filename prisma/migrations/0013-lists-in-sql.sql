-- Lists are read with SQL, so nothing needs to know which findings were written last.
DROP TRIGGER stamp_new ON "findings";
DROP TRIGGER stamp_changed ON "findings";
DROP FUNCTION stamp_finding();
ALTER TABLE "findings" DROP COLUMN "stamp", ADD COLUMN "turns" TIMESTAMPTZ(3)[],
    ADD COLUMN "opened_at" TIMESTAMPTZ(3), ADD COLUMN "closed_at" TIMESTAMPTZ(3);

-- A finding opened with the default branch's first sighting, and its events tell the turns after that.
UPDATE "findings" f SET "turns" = t.turns, "opened_at" = t.turns[n - 1 + n % 2], "closed_at" = t.turns[n + n % 2] FROM (
    SELECT finding_id, array_agg(at ORDER BY place) AS turns, count(*)::int AS n FROM (
        SELECT finding_id, place, max(at) OVER (PARTITION BY finding_id ORDER BY place) AS at FROM (
            SELECT coalesce(m.merged_into_id, m.id) AS finding_id, 0 AS place, min(r.started_at) AS at
            FROM "findings" m JOIN "sightings" s ON s.finding_id = m.id JOIN "runs" r ON r.id = s.run_id
            WHERE r.on_default_branch GROUP BY 1
            UNION ALL
            SELECT e.finding_id, e.id, least(r.started_at, e.at)
            FROM "finding_events" e LEFT JOIN "runs" r ON r.id = e.run_id
            WHERE e.type IN ('fixed', 'regressed', 'reopened')) unordered) ordered
    GROUP BY finding_id) t
WHERE t.finding_id = f.id AND f.on_default_branch AND f.merged_into_id IS NULL;

-- An index holds 2,700 bytes a row. The sightings keep the whole text. After an UPDATE, an index that is made in the
-- same transaction would have to hold the former rows too.
ALTER TABLE "findings"
    ALTER "file" TYPE TEXT USING CASE WHEN octet_length("file") > 2400 THEN left("file", 599) || '…' ELSE "file" END,
    ALTER "search" TYPE TEXT USING left("search", greatest(600, length("search") + 2400 - octet_length("search")));

-- One for each order of the list. Prisma's schema cannot describe these.
-- The first is also in the order of the suppressions' key, so that the two are joined in one pass.
CREATE INDEX "findings_by_id" ON "findings" ("project_id", "id", "shown_run_id") WHERE "merged_into_id" IS NULL;
-- An expression is read from its index alone only if the index has its column too.
CREATE INDEX "findings_by_title" ON "findings" ("project_id", left(lower("title" COLLATE "C"), 200), "id")
    INCLUDE ("title") WHERE "merged_into_id" IS NULL;
CREATE INDEX "findings_by_location" ON "findings"
    ("project_id", left(lower(substring("file" COLLATE "C", '[^/\\]*$')), 60) NULLS FIRST, "line" NULLS FIRST, "id")
    INCLUDE ("file") WHERE "merged_into_id" IS NULL;
CREATE INDEX "findings_by_kind" ON "findings" ("project_id", "kind", "id") WHERE "merged_into_id" IS NULL;
CREATE INDEX "findings_by_status" ON "findings" ("project_id", "status", "id") WHERE "merged_into_id" IS NULL;
CREATE INDEX "findings_by_review" ON "findings" ("project_id", "review", "id") WHERE "merged_into_id" IS NULL;
CREATE INDEX "findings_by_count" ON "findings" ("project_id", "count", "id") WHERE "merged_into_id" IS NULL;
CREATE INDEX "findings_by_run_count" ON "findings" ("project_id", "run_count", "id") WHERE "merged_into_id" IS NULL;
CREATE INDEX "findings_by_first_seen" ON "findings" ("project_id", "first_seen_at", "id") WHERE "merged_into_id" IS NULL;
-- The usual order also holds what the list filters by, so that a total is counted without the table.
CREATE INDEX "findings_by_last_seen" ON "findings" ("project_id", "last_seen_at", "id")
    INCLUDE ("shown_run_id", "on_default_branch", "status", "review", "kind", "tools", "opened_at", "closed_at")
    WHERE "merged_into_id" IS NULL;
CREATE INDEX "findings_by_assignee" ON "findings" ("project_id", "assignee")
    WHERE "merged_into_id" IS NULL AND "assignee" IS NOT NULL;
-- A search reads this in place of the table, whose rows are several times as wide.
CREATE INDEX "findings_words" ON "findings" ("project_id", "id")
    INCLUDE ("shown_run_id", "on_default_branch", "status", "review", "kind", "search") WHERE "merged_into_id" IS NULL;
-- The trend needs the table only for findings that came back.
CREATE INDEX "findings_that_came_back" ON "findings" ("project_id")
    WHERE "merged_into_id" IS NULL AND cardinality("turns") > 2;
