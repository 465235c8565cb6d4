-- AlterTable
ALTER TABLE "uploads" ADD COLUMN     "node" JSONB,
ADD COLUMN     "rule_keys" JSONB;

-- CreateTable
CREATE TABLE "former_names" (
    "slug" TEXT NOT NULL,
    "project_id" INTEGER NOT NULL,

    CONSTRAINT "former_names_pkey" PRIMARY KEY ("slug")
);

-- CreateTable
CREATE TABLE "project_changes" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER,
    "actor" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "change" JSON NOT NULL,

    CONSTRAINT "project_changes_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "removed_uploads" (
    "project_id" INTEGER NOT NULL,
    "key" UUID NOT NULL,
    "digest" TEXT NOT NULL,
    "receipt" JSON NOT NULL,

    CONSTRAINT "removed_uploads_pkey" PRIMARY KEY ("project_id","key")
);

-- CreateIndex
CREATE INDEX "former_names_project_id_idx" ON "former_names"("project_id");

-- CreateIndex
CREATE INDEX "project_changes_project_id_id_idx" ON "project_changes"("project_id", "id");

-- AddForeignKey
ALTER TABLE "former_names" ADD CONSTRAINT "former_names_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "projects"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "project_changes" ADD CONSTRAINT "project_changes_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "projects"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "removed_uploads" ADD CONSTRAINT "removed_uploads_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "projects"("id") ON DELETE CASCADE ON UPDATE CASCADE;
