import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { describeWith } from "@/test/support/needs";
import { acknowledge, faultyBoard } from "../support/faulty-board";
import { FAULTY, fleetNode, outcomes } from "../support/fleet";

const textOf = (path: string) => readFileSync(join(import.meta.dirname, "../../../examples", path), "utf8");

const job = parse(textOf("kubernetes/job.yaml")).spec;
const [container] = job.template.spec.containers;
const steps: { run?: string }[] = parse(textOf("github-actions/sanitize.yml")).jobs.sanitize.steps;

const SCRIPTS: Record<string, string> = {
  "the Slurm array": textOf("slurm/sanitize.sbatch"),
  "the Slurm MPI job": textOf("slurm/mpi.sbatch"),
  Kubernetes: container.args[0],
  "GitHub Actions": steps.flatMap(({ run }) => run?.replace(/^exec /, "") ?? []).join("\n"),
  "GitLab CI": parse(textOf("gitlab-ci/sanitize.yml")).sanitize.script.join("\n"),
};

describeWith(["ShellCheck", "CMake"], "the examples", () => {
  test.each(Object.keys(SCRIPTS))("for %s pass ShellCheck", async (name) => {
    const { stdout, exitCode } = await execa("shellcheck", ["--shell=bash", "-"], {
      input: SCRIPTS[name],
      reject: false,
    });
    expect([stdout, exitCode]).toEqual(["", 0]);
  });

  test("for Kubernetes count the shards as the Job does", () => {
    expect(container.env).toContainEqual({ name: "RACEBOARD_SHARD_COUNT", value: String(job.completions) });
  });

  test.each([
    ["1", "3", 1],
    ["3", "1", 1],
    ["0", "3", 3],
    ["0", "0", 0],
  ])("for MPI make of the statuses %s and %s %i", async (MEMCHECK, RACECHECK, expected) => {
    const node = fleetNode();
    node.program("srun", 'case $* in *memcheck*) exit "$MEMCHECK";; *) exit "$RACECHECK";; esac');
    const env = { ...node.env, MEMCHECK, RACECHECK };
    const { exitCode } = await execa("/bin/bash", ["-c", SCRIPTS["the Slurm MPI job"]], { env, reject: false });
    expect(exitCode).toBe(expected);
  });

  test.each([
    ["Kubernetes", { JOB_COMPLETION_INDEX: "1", RACEBOARD_SHARD_COUNT: "4" }],
    ["GitHub Actions", { SHARD: "2/4" }],
    ["GitLab CI", { CI_NODE_INDEX: "2", CI_NODE_TOTAL: "4" }],
  ])("for %s run the second shard, given its variables", async (name, variables) => {
    const node = fleetNode();
    node.cmake(`add_test(a true)\nadd_test(b env)\nset_tests_properties(b PROPERTIES ENVIRONMENT ${FAULTY})`);
    // The project is built already.
    for (const program of ["cmake", "nproc"]) node.program(program, "true");
    const env = { ...node.env, ...variables, RUNNER_TEMP: node.tmp };
    symlinkSync(node.spool, join(node.tmp, "raceboard-spool"));
    mkdirSync(node.spool, { recursive: true });
    // GitLab ends a job at the first line that fails.
    const shell = await execa("/bin/bash", [name === "GitLab CI" ? "-ec" : "-c", SCRIPTS[name]], {
      cwd: node.cwd,
      env,
      extendEnv: false,
      reject: false,
    });
    expect(outcomes(node.lastUpload().runs), shell.stderr).toEqual({ b: "findings" });
    expect(shell.exitCode).not.toBe(0);
  });

  test("for GitLab CI pass on a fork, whose result the next job does not send", async () => {
    const node = fleetNode();
    node.cmake("add_test(a true)");
    for (const program of ["cmake", "nproc"]) node.program(program, "true");
    const board = await faultyBoard(acknowledge);
    const { RACEBOARD_SPOOL } = parse(textOf("gitlab-ci/sanitize.yml")).sanitize.variables;
    const script = `export RACEBOARD_SPOOL=${RACEBOARD_SPOOL}\n${SCRIPTS["GitLab CI"]}`;
    const run = (variables: object) => {
      const env = { ...node.env, ...board.env, CI_PROJECT_DIR: node.cwd, ...variables };
      return execa("/bin/bash", ["-ec", script], { cwd: node.cwd, env, extendEnv: false });
    };
    await run({ CI_JOB_ID: "1", RACEBOARD_TOKEN: "", RACEBOARD_PROJECT: "fork" });
    await run({ CI_JOB_ID: "2", RACEBOARD_PROJECT: "own" });
    expect(board.requests.map(({ upload }) => upload.project)).toEqual(["own"]);
  });
});
