import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { describeWith } from "@/test/support/needs";
import { FAULTY, fleetNode, HOST_ONLY, outcomes } from "../support/fleet";

/** A test that runs a shell script. */
const script = (name: string, body: string, properties = "") =>
  `add_test(NAME ${name} COMMAND sh -c [[${body}]])\nset_tests_properties(${name} PROPERTIES COST 1 ${properties})\n`;

function project(...tests: string[]) {
  const node = fleetNode();
  node.cmake(tests.join(""));
  return { ...node, run: (...args: string[]) => node.raceboard(["run", "--ctest", "build", ...args]) };
}

describeWith(["CMake"], "tests from ctest", () => {
  test("get the directory and environment that ctest itself gives them", async () => {
    const modifications = [
      ...["A=string_append:2", "B=unset:", "C=set:x", "C=reset:", "D=cmake_list_append:d", "D=cmake_list_prepend:c"],
      "PATH=path_list_prepend:/opt/x",
    ];
    const properties = `ENVIRONMENT "A=1;B=b;C=c=d" ENVIRONMENT_MODIFICATION "${modifications.join(";")}"`;
    const node = project(
      script("env", 'note "$(pwd) $A ${B-unset} $C $D $PATH"', `WORKING_DIRECTORY \${CMAKE_SOURCE_DIR} ${properties}`),
    );
    await execa(join(node.bin, "ctest"), { cwd: join(node.cwd, "build"), env: node.env, extendEnv: false });
    expect((await node.run()).exitCode).toBe(0);
    expect(node.journal()).toEqual(Array(2).fill(`${node.cwd} 12 unset c=d c;d /opt/x:${node.bin}`));
  });

  test("pass, fail and are skipped by their own rules, none of which hides a finding or a crash", async () => {
    const node = project(
      script("fails-as-meant", "exit 1", "WILL_FAIL ON"),
      script("should-fail", "true", "WILL_FAIL ON"),
      script("crashes", "kill -SEGV $$", "WILL_FAIL ON"),
      script("faulty", "exit 1", `WILL_FAIL ON ENVIRONMENT ${FAULTY}`),
      script("skips", "exit 77", "SKIP_RETURN_CODE 77"),
      script("skips-at-once", "exit 77", `SKIP_RETURN_CODE 77 ENVIRONMENT ${HOST_ONLY}`),
      script("says-skipped", "echo '[  SKIPPED ]'", 'SKIP_REGULAR_EXPRESSION "\\\\[  SKIPPED \\\\]"'),
      script("says-fine", "echo fine; exit 1", "PASS_REGULAR_EXPRESSION f.ne"),
      script("says-wrong", "echo wrong", "FAIL_REGULAR_EXPRESSION wrong"),
      script("disabled", "note disabled", "DISABLED ON"),
      script("slow", "exec sleep 600", "TIMEOUT 0.2"),
      script("lacks-input", "note lacks-input", "REQUIRED_FILES mesh.bin"),
      "add_test(NAME not-built COMMAND ${CMAKE_BINARY_DIR}/solver)\n",
    );
    const { exitCode, stderr } = await node.run("--export", "junit=all.xml");
    expect(outcomes(node.lastUpload().runs)).toEqual({
      "fails-as-meant": "clean",
      "should-fail": "program-failed",
      crashes: expect.stringContaining("crashed"),
      faulty: "findings",
      "says-fine": "clean",
      "says-wrong": "program-failed",
      slow: "timed-out",
      "lacks-input": "no-output",
      "not-built": "program-missing",
    });
    expect([exitCode, node.journal()]).toEqual([1, []]);
    expect(stderr).toContain("13 targets: 2 clean, 1 with findings, 4 incomplete, 2 never ran, 4 skipped.");
    expect(readFileSync(join(node.cwd, "all.xml"), "utf8")).toContain('name="Runs" tests="13"');
  });

  test("end as they do in ctest, given patterns over both streams, a limit after a match and the build's limit", async () => {
    const after = (seconds: number) => `TIMEOUT_AFTER_MATCH "${seconds};locked"`;
    const node = project(
      "set(DART_TESTING_TIMEOUT 3 CACHE STRING [[]])\ninclude(CTest)\n",
      script("in-order", "echo a; echo b >&2; printf c", 'PASS_REGULAR_EXPRESSION "^a.b.c\\n"'),
      script("out-of-order", "echo b >&2; echo a", "PASS_REGULAR_EXPRESSION a.b"),
      script("shortened", "echo locked >&2; exec sleep 600", `TIMEOUT 0 ${after(1)}`),
      script("lengthened", "echo locked; sleep 3.5", after(600)),
      script("unlimited", "exec sleep 600"),
    );
    const options = { cwd: join(node.cwd, "build"), env: node.env, extendEnv: false, reject: false };
    const [{ stdout }] = await Promise.all([
      execa(join(node.bin, "ctest"), ["-j", "5"], options),
      node.run("--jobs-per-gpu", "3"),
    ]);
    const words = { Passed: "clean", Failed: "program-failed", Timeout: "timed-out" };
    const theirs = [...stdout.matchAll(/#\d: (\S+) \W+(\w+)/g)].map(([, name, word]) => [name, words[word]]);
    expect(
      theirs
        .map(([, word]) => word)
        .sort()
        .join(),
    ).toBe("clean,clean,program-failed,timed-out,timed-out");
    expect(outcomes(node.lastUpload().runs)).toEqual(Object.fromEntries(theirs));
  });

  test("get arguments and variables that depend on the tool", async () => {
    const node = project(script("a", 'note "$0 $MODE $RACEBOARD_TOOL"', "ENVIRONMENT MODE=cs-%tool%"));
    await node.run("--tool", "memcheck,racecheck", "--test-arg", "~[skip-%tool%]");
    expect(node.journal()).toEqual(["memcheck", "racecheck"].map((tool) => `~[skip-${tool}] cs-${tool} ${tool}`));
    expect(node.lastRun()).toMatchObject({ target: "a", narrowing: { "--test-arg": "'~[skip-%tool%]'" } });
  });

  test("with a skip code keep variables whose names no shell could have", async () => {
    const node = project(
      `add_test(NAME odd COMMAND /usr/bin/printenv my.opt)\n`,
      "set_tests_properties(odd PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT my.opt=1)\n",
    );
    expect((await node.run()).exitCode).toBe(0);
  });

  test("get through a long output with .* around a pattern, and give up on a pattern that never ends", async () => {
    const node = project(
      script("long", "printf %1000000s", 'FAIL_REGULAR_EXPRESSION ".*ERROR.*|.*(FAILED|lost).*"'),
      script("found", "echo a ERROR b", 'FAIL_REGULAR_EXPRESSION ".*FAILED.*|.*ERROR.*"'),
      script("endless", "printf %100s", 'WILL_FAIL ON FAIL_REGULAR_EXPRESSION "( +)+x"'),
    );
    const { stderr } = await node.run();
    expect(outcomes(node.lastUpload().runs)).toEqual({
      long: "clean",
      found: "program-failed",
      endless: "program-failed",
    });
    expect(stderr).toContain("did not get through its output");
  });

  test("keep to locks, RUN_SERIAL and DEPENDS while other GPUs are free", async () => {
    const span = (name: string) => `note +${name}; sleep 0.3; note -${name}`;
    const node = project(
      script("late", span("late"), "DEPENDS two"),
      script("one", span("one"), "RESOURCE_LOCK db"),
      script("two", span("two"), "RESOURCE_LOCK db"),
      script("alone", `note-gpu alone; ${span("alone")}`, "RUN_SERIAL ON"),
    );
    expect((await node.run("--jobs-per-gpu", "2")).exitCode).toBe(0);
    expect(node.journal().join(" ")).toBe("+one -one +two -two +late -late alone on 0,1 +alone -alone");
  });

  test("bring their fixtures through a filter, which are set up and cleaned up for each tool", async () => {
    const node = project(
      script("uses", "note uses", "LABELS gpu FIXTURES_REQUIRED data"),
      script("excluded", "note excluded", "LABELS gpu"),
      script("unlabelled", "note unlabelled"),
      script("down", "note down", `FIXTURES_CLEANUP data ENVIRONMENT ${HOST_ONLY}`),
      script("up", "note up", `FIXTURES_SETUP data ENVIRONMENT ${HOST_ONLY}`),
    );
    const { exitCode } = await node.run(
      "--label-regex",
      "gpu",
      "--exclude-regex",
      "^ex",
      "--tool",
      "memcheck,initcheck",
    );
    expect([exitCode, node.journal().join(" ")]).toEqual([0, "up uses down up uses down"]);
    expect(node.lastUpload().runs.map(({ target }) => target)).toEqual(["uses", "uses"]);
  });

  test("do not run after their set-up failed, though the clean-up does", async () => {
    const node = project(
      script("up", "exit 1", `FIXTURES_SETUP data ENVIRONMENT ${HOST_ONLY}`),
      script("uses", "note uses", "FIXTURES_REQUIRED data"),
      script("down", "note down", "FIXTURES_CLEANUP data"),
    );
    const { exitCode, stderr } = await node.run();
    expect([exitCode, node.journal()]).toEqual([3, ["down"]]);
    expect(stderr).toContain("its fixture's set-up, up, failed");
    expect(outcomes(node.lastUpload().runs)).toMatchObject({ up: expect.stringContaining("program-failed") });
  });

  test("that use no GPU are incomplete, unless they pass and the user says to skip them", async () => {
    const node = project(
      script("gpu", "true"),
      script("host", "true", `ENVIRONMENT ${HOST_ONLY}`),
      script("host-fails", "exit 1", `ENVIRONMENT ${HOST_ONLY}`),
    );
    expect(await node.run("--exclude-regex", "fails")).toMatchObject({
      exitCode: 3,
      stderr: expect.stringContaining("--skip-host-only"),
    });
    expect((await node.run("--skip-host-only", "--exclude-regex", "fails")).exitCode).toBe(0);
    expect((await node.run("--skip-host-only")).exitCode).toBe(3);
  });

  test("that all skip themselves leave a shard incomplete, though its node lists a GPU", async () => {
    const node = project(script("a", "exit 77", "SKIP_RETURN_CODE 77"), script("b", "true"));
    expect((await node.run("--shard", "1/2")).exitCode).toBe(3);
    expect(outcomes(node.lastUpload().runs)).toEqual({ a: "program-failed" });
    expect(node.lastUpload().skipped).toEqual([{ target: "a", tool: "memcheck" }]);
    expect((await node.run()).exitCode).toBe(0);
  });

  test("never pass when nothing was checked", async () => {
    const node = project(script("skips", "exit 77", "SKIP_RETURN_CODE 77"), script("off", "true", "DISABLED ON"));
    const said = (exitCode: number, text: string) => ({ exitCode, stderr: expect.stringContaining(text) });
    expect(await node.run()).toMatchObject(said(3, "every target was skipped"));
    expect(await node.run("--tests-regex", "off")).toMatchObject(said(2, "every test is disabled"));
    expect(await node.run("--tests-regex", "typo")).toMatchObject(said(2, "ctest lists no test"));
    expect(await node.run("--exclude-regex", "(")).toMatchObject(said(2, "could not list"));
    expect(await node.raceboard(["run", "--ctest", "."])).toMatchObject(said(2, "has no CTestTestfile.cmake"));
  });
});
