import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import { execa } from "execa";
import { z } from "zod";
import { groupBy } from "@/core/base/group";
import { parseJson } from "@/core/base/json";
import { UsageError } from "@/agent/shared/exit";
import { childEnvironment, findExecutable } from "@/agent/shared/programs";
import { asTarget } from "../scope/target-name";
import { cmakeRegex, environmentOf, type Properties, propertiesSchema } from "./ctest-properties";
import type { ListedTarget } from "./listed-target";
import type { CtestOptions } from "../options";

const listingSchema = z.object({
  tests: z.array(
    z.object({
      name: z.string(),
      /** Absent when ctest finds no program, as for a test that was not built. */
      command: z.array(z.string()).default([]),
      properties: z
        .array(z.object({ name: z.string(), value: z.unknown() }))
        .default([])
        .transform((list) => Object.fromEntries(list.map(({ name, value }) => [name, value])))
        .pipe(propertiesSchema),
    }),
  ),
});

type Test = z.infer<typeof listingSchema>["tests"][number];

/** The tests that ctest would run in `directory`. It applies the filters, and adds the fixtures that are needed. */
export async function discoverTests(
  directory: string,
  options: CtestOptions & { timeout?: number },
): Promise<ListedTarget[]> {
  const build = resolve(directory);
  const tests = await listTests(build, options);
  // As in ctest, --timeout takes the place of the build's own limit.
  const usualLimit = options.timeout === undefined ? await buildTimeout(build) : undefined;
  const named = groupBy(tests, ({ name }) => name);
  const cwdOf = (test: Test): string => resolve(build, test.properties.WORKING_DIRECTORY);
  const nameOf = (test: Test): string => {
    // Tests of different directories may share a name.
    const namesakes = named.get(test.name) ?? [];
    if (namesakes.length === 1) return asTarget(test.name);
    const twins = namesakes.filter((other) => cwdOf(other) === cwdOf(test));
    const number = twins.length > 1 ? ` ${twins.indexOf(test) + 1}` : "";
    return asTarget(`${test.name} (${relative(build, cwdOf(test)) || "."}${number})`);
  };
  return tests.map((test) => {
    const { DEPENDS, FIXTURES_REQUIRED } = test.properties;
    const after = DEPENDS.flatMap((name) => named.get(name) ?? []).filter((other) => other !== test);
    const needs = after.filter(({ properties }) =>
      properties.FIXTURES_SETUP.some((f) => FIXTURES_REQUIRED.includes(f)),
    );
    return {
      ...{ name: nameOf(test), named: true, command: test.command, cwd: cwdOf(test) },
      ...{ after: after.map(nameOf), needs: needs.map(nameOf) },
      ...conditionsOf({ TIMEOUT: usualLimit, ...test.properties }),
    };
  });
}

/** In seconds. A project that includes the CTest module has one: 1500 unless it sets another. */
async function buildTimeout(build: string): Promise<number | undefined> {
  const settings = await readFile(join(build, "DartConfiguration.tcl"), "utf8").catch(() => "");
  return Number(/^TimeOut: *([\d.]+)/m.exec(settings)?.[1]) || undefined;
}

function conditionsOf(properties: Properties): Partial<ListedTarget> {
  const later = properties.TIMEOUT_AFTER_MATCH;
  const gpuGroups = properties.RESOURCE_GROUPS.filter(({ requirements }) =>
    requirements.some((requirement) => /^gpus?$/i.test(requirement[".type"])),
  );
  return {
    env: environmentOf(properties),
    timeoutMs: properties.TIMEOUT && properties.TIMEOUT * 1000,
    limitAfter: later && { patterns: later.regex.map(cmakeRegex), timeoutMs: later.timeout * 1000 },
    gpus: gpuGroups.length || undefined,
    serial: properties.RUN_SERIAL,
    locks: properties.RESOURCE_LOCK,
    requiredFiles: properties.REQUIRED_FILES,
    isFixture: properties.FIXTURES_SETUP.length + properties.FIXTURES_CLEANUP.length > 0,
    disabled: properties.DISABLED,
    expectation: {
      willFail: properties.WILL_FAIL,
      skipCode: properties.SKIP_RETURN_CODE,
      pass: properties.PASS_REGULAR_EXPRESSION.map(cmakeRegex),
      fail: properties.FAIL_REGULAR_EXPRESSION.map(cmakeRegex),
      skip: properties.SKIP_REGULAR_EXPRESSION.map(cmakeRegex),
    },
  };
}

async function listTests(build: string, options: CtestOptions): Promise<Test[]> {
  if (!existsSync(join(build, "CTestTestfile.cmake"))) {
    throw new UsageError(`${build} has no CTestTestfile.cmake: name a build directory that calls enable_testing()`);
  }
  if (!findExecutable("ctest")) throw new UsageError("ctest is not on PATH (apt-get install cmake)");
  const { failed, stdout, stderr } = await execa("ctest", ["--show-only=json-v1", ...filterArgs(options)], {
    ...{ cwd: build, env: childEnvironment(), extendEnv: false },
    ...{ stdin: "ignore", reject: false },
  });
  // Tests that are discovered only now may print before the listing, and a bad pattern does not fail ctest.
  const start = Math.max(0, stdout.search(/^\{/m));
  const listing = listingSchema.safeParse(parseJson(stdout.slice(start))).data;
  const complaint = /^RegularExpression::.*/m.exec(stdout.slice(0, start))?.[0];
  if (listing && !failed && !complaint) return listing.tests;
  const said = complaint ?? (stderr.trim().replace(/\s+/g, " ") || "it has to be of CMake 3.14 or later");
  throw new UsageError(`ctest could not list the tests in ${build}: ${said}`);
}

function filterArgs({ buildConfig, testsRegex, excludeRegex, labelRegex, labelExclude }: CtestOptions): string[] {
  const flags = { "-C": buildConfig, "-R": testsRegex, "-E": excludeRegex, "-L": labelRegex, "-LE": labelExclude };
  return Object.entries(flags).flatMap(([flag, values]) => [values].flat().flatMap((v) => (v ? [flag, v] : [])));
}
