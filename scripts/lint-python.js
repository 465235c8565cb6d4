// Runs ruff on all Python, and mypy on the source. With --fix, ruff mends and formats first.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { ROOT, run } from "./steps.js";

const listing = ["ls-files", "--cached", "--others", "--exclude-standard", "*.py", "*.pyi", ":!test/fixtures"];
const { stdout } = await execa("git", listing, { cwd: ROOT, lines: true });
const files = stdout.filter((file) => existsSync(join(ROOT, file)));
const sources = files.filter((file) => !/^(test|examples)\//.test(file));
const fix = process.argv.includes("--fix");

if (files.length > 0) {
  run(["ruff", "format", ...(fix ? [] : ["--diff"]), ...files]);
  run(["ruff", "check", ...(fix ? ["--fix"] : []), ...files]);
}
if (sources.length > 0) run(["mypy", ...sources]);
