// Building the board for each way of installing from git would take a quarter of an hour. These run the real
// scripts/prepare.js and the manifest's bundle, in a package whose build is one line.
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { packageRoot } from "@/agent/shared/paths";
import manifest from "@/package.json";

const scratch = mkdtempSync(join(tmpdir(), "raceboard-git-"));
const source = join(scratch, "source");
afterAll(() => rmSync(scratch, { recursive: true }));

const DEPENDENCIES = [...manifest.bundleDependencies, "pg"];
const FILES = {
  "package.json": JSON.stringify({
    ...{ name: manifest.name, version: manifest.version, type: "module", bin: manifest.bin, files: ["bin", "dist"] },
    scripts: { prepare: manifest.scripts.prepare },
    dependencies: Object.fromEntries(Object.entries(manifest.dependencies).filter(([n]) => DEPENDENCIES.includes(n))),
    bundleDependencies: manifest.bundleDependencies,
  }),
  "bin/raceboard.js": '#!/usr/bin/env node\nimport "../dist/main.js";',
  "main.js": `${DEPENDENCIES.map((name) => `import "${name}";`).join("")} console.log("built");`,
  "scripts/bootstrap.js": `
    import { run } from "./steps.js";
    export const bootstrap = () => run(["sh", "-c", "npm install --ignore-scripts && install -D main.js dist/main.js"]);`,
};

beforeAll(async () => {
  for (const file of ["scripts/prepare.js", "scripts/steps.js"]) cpSync(join(packageRoot(), file), join(source, file));
  mkdirSync(join(source, "bin"));
  for (const [file, text] of Object.entries(FILES)) writeFileSync(join(source, file), text);
  const git = execa({ cwd: source });
  await git`git init`;
  await git`git add -A`;
  await git`git -c user.name=Test -c user.email=test@example.com commit -m Begin`;
});

test.for([
  ["--global --prefix .", "bin"],
  ["--global --install-links --prefix .", "bin"],
  ["--save-dev", "node_modules/.bin"],
  ["--prefix .", "node_modules/.bin"],
])("npm install %s takes it from a git URL, and again over itself", async ([flags, bin]) => {
  const cwd = mkdtempSync(join(scratch, "place-"));
  writeFileSync(join(cwd, "package.json"), "{}");
  const words = flags.split(" ").map((word) => (word === "." ? cwd : word));
  for (let round = 0; round < 2; round++) {
    await execa("npm", ["install", "--prefer-offline", "--no-audit", ...words, `git+file://${source}`], { cwd });
    expect((await execa(join(cwd, bin, "raceboard"))).stdout).toBe("built");
  }
});
