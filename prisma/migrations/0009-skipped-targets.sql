-- AlterTable
ALTER TABLE "uploads" ADD COLUMN     "skipped" JSONB;
