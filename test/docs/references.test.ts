// The manual's links lead somewhere, and its references name what the product has.
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { KIND_NAMES } from "@/core/schema/kinds";
import { RACEBOARD, ROOT } from "../support/board";
import { anchorsOf, grep, linksOf, read } from "./pages";

const under = (folder: string) => readdirSync(join(ROOT, folder), { recursive: true }).map((it) => join(folder, it));
const MANUAL = under("docs").filter((path) => path.endsWith(".md"));
const PAGES = [...MANUAL, "README.md", "CONTRIBUTING.md", "CHANGELOG.md", "test/programs/README.md"];
const exists = (path: string) => existsSync(join(ROOT, path));
const flagsIn = (text: string) => [...new Set(text.match(/(?<![\w-])--[a-z][a-z-]*/g))];

test("every link leads to a file, and to a heading of it", () => {
  const broken = PAGES.flatMap((page) =>
    linksOf(page)
      .filter((link) => {
        if (link.startsWith("https:")) return false;
        const [path, anchor] = link.split("#");
        const target = path ? join(dirname(page), path) : page;
        return !exists(target) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map((link) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("the README leads to every page", () => {
  expect(linksOf("README.md")).toEqual(expect.arrayContaining(MANUAL));
});

test("the pages that the code names exist, and so do the files that the pages name", () => {
  const pages = grep("docs/[a-z/-]+\\.md", ".", ":!*.md", ":!test/fixtures");
  const files = grep("`(agent|app|core|native|scripts|test|examples|samples)/[^`* ]+`", ...PAGES);
  expect([...pages, ...files].filter(([, path]) => !exists(path.replaceAll("`", "")))).toEqual([]);
});

test("the README's figures are those of the page that owns them", () => {
  const figures = (page: string) => read(page).match(/\d[\d.,]*(×| MB\/s| ms)/g);
  expect(figures("docs/reference/performance.md")).toEqual(expect.arrayContaining(figures("README.md")));
});

test("the command's reference has each subcommand with the flags of its --help", async () => {
  /** A command's help, and that of its subcommands. */
  async function helpsOf(words: string[]): Promise<[string[], string][]> {
    const { stdout } = await execa(process.execPath, [RACEBOARD, ...words, "--help"]);
    const names = stdout.split("Commands:")[1]?.match(/(?<=^ {2})(?!help)\w+/gm) ?? [];
    return [[words, stdout], ...(await Promise.all(names.map((name) => helpsOf([...words, name])))).flat()];
  }
  const sections = read("docs/reference/command.md").split(/^## /m);
  const shared = sections.find((text) => text.startsWith("Flags for results"));
  const [, ...helps] = await helpsOf([]);
  expect(helps.length).toBeGreaterThan(10);
  for (const [words, help] of helps) {
    const own = sections.find((text) => new RegExp(`^raceboard .*\\b${words[0]}\\b`).test(text)) ?? "";
    const text = own + (own.includes("(#flags-for-results)") ? shared : "");
    const flags = help.match(/(?<=^ {2}(-\w, )?)--(?!help)[a-z-]+/gm) ?? [];
    expect(text, words.join(" ")).toContain(words.at(-1));
    expect(flagsIn(text), words.join(" ")).toEqual(expect.arrayContaining(flags));
  }
  // The other way round, for tables of flags: the rest of the page names other tools' flags too.
  const tables = sections
    .join("")
    .match(/^\| Flag .*\n(\|.*\n)+/gm)
    .join("");
  const listed = flagsIn(tables.match(/^\|[^|]+/gm).join(""));
  expect(flagsIn(helps.map(([, help]) => help).join(""))).toEqual(expect.arrayContaining(listed));
});

test("the references have every route, variable and kind of finding", () => {
  const api = read("docs/reference/api.md");
  const routes = under("app/api/v1")
    .filter((path) => path.endsWith("/route.ts"))
    .map((path) => dirname(path).replace(/^app\/api\/v1(\/projects\/\[slug\](?=\/))?/, ""))
    .map((path) => path.replace(/\[(\w+)\]/g, ":$1"));
  expect(routes.filter((route) => !new RegExp(`[ \`]${route}[\`?]`).test(api))).toEqual([]);

  const manual = MANUAL.map(read).join("");
  // These pass between the agent and its own children.
  const internal = /^RACEBOARD_(PYTEST|TREE_)/;
  const variables = grep("RACEBOARD_[A-Z_]+", "agent", "app", "docker-compose.yml").map(([, name]) => name);
  const names = [...variables.filter((name) => !internal.test(name)), ...KIND_NAMES];
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
  expect(variables).toEqual(expect.arrayContaining([...new Set(manual.match(/RACEBOARD_[A-Z_]+/g))]));
});
