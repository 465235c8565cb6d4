import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { afterAll, expect, test } from "vitest";
import { packageRoot } from "@/agent/shared/paths";

const ROUNDS = 31;
const LOG = join(packageRoot(), "test/fixtures/recordings/memcheck-overrun.log");
const home = mkdtempSync(join(tmpdir(), "raceboard-start-"));
const raceboard = join(home, "raceboard-agent/bin/raceboard");
afterAll(() => rmSync(home, { recursive: true }));

/** The first is the baseline. */
const COMMANDS = {
  "node -e 0": [process.execPath, "-e", "0"],
  "raceboard --version": [raceboard, "--version"],
  "raceboard --help": [raceboard, "--help"],
  "raceboard parse LOG": [raceboard, "parse", LOG],
  "raceboard upload": [raceboard, "upload"],
};

function millisecondsOf([program, ...args]: string[]) {
  // A bare environment: NODE_EXTRA_CA_CERTS, for one, would double the baseline.
  const env = { HOME: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, NODE_ENV: "production" as const };
  const start = performance.now();
  const { status } = spawnSync(program, args, { env });
  const elapsed = performance.now() - start;
  expect(status).toBe(0);
  return elapsed;
}

test("the agent of the archive starts in under 6× the time of Node alone", async () => {
  await execa(process.execPath, [join(packageRoot(), "scripts/pack-agent.js"), join(home, "agent.tar.gz")]);
  await execa("tar", ["xf", "agent.tar.gz"], { cwd: home });
  const rounds = Array.from({ length: ROUNDS }, () => Object.values(COMMANDS).map(millisecondsOf));
  const medians = Object.keys(COMMANDS).map(
    (_, i) => rounds.map((round) => round[i]).sort((a, b) => a - b)[ROUNDS >> 1],
  );
  const rows = Object.keys(COMMANDS).map((command, i) => ({
    command,
    ms: Math.round(medians[i]),
    ratio: +(medians[i] / medians[0]).toFixed(2),
  }));
  console.table(rows);
  for (const { ratio } of rows) expect(ratio).toBeLessThan(6);
});
