-- AlterTable
ALTER TABLE "run_outputs" ADD COLUMN     "dropped_at" TIMESTAMPTZ(3);
