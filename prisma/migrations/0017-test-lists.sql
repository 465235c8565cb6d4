CREATE TABLE "run_tests" (
    "run_id" INTEGER NOT NULL,
    "lists" JSONB NOT NULL,

    CONSTRAINT "run_tests_pkey" PRIMARY KEY ("run_id")
);

ALTER TABLE "run_tests" ADD CONSTRAINT "run_tests_run_id_fkey" FOREIGN KEY ("run_id") REFERENCES "runs"("id") ON DELETE CASCADE ON UPDATE CASCADE;
