// All that a request can reach, read from the source and the build so that nothing new can be missed.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { serverActions } from "@/test/support/people";

const ROOT = join(import.meta.dirname, "../../..");
const FILES = readdirSync(join(ROOT, "app"), { recursive: true, encoding: "utf8" }).sort();
const NEED = '"(view|triage|admin|upload|member|owner)"';
const CLOSED = "\\b(?:route|projectRoute)\\(\\s*";

const read = (file: string) => readFileSync(join(ROOT, "app", file), "utf8");
const named = (name: string) => FILES.filter((file) => new RegExp(`(^|/)${name}\\.[jt]sx?$`).test(file));
const pathOf = (file: string) => `/${dirname(file)}`.replace(/^\/\.$/, "/");
const needIn = (source: string, call: string) => new RegExp(call + NEED).exec(source)?.[1];

/** `need` is undefined where the source names none. */
export const routes = named("route").flatMap((file) => {
  const source = read(file);
  return [...source.matchAll(/\b(?:const|function|as) (GET|HEAD|OPTIONS|POST|PUT|PATCH|DELETE)\b/g)].map((found) => {
    const own = source.slice(found.index).split("\nexport ")[0];
    // A handler may be made above its export.
    const need = needIn(own, CLOSED) ?? (/openRoute|formRoute/.test(own) ? undefined : needIn(source, CLOSED));
    return { method: found[1], path: pathOf(file), name: `${found[1]} ${pathOf(file)}`, need };
  });
});

export const pages = named("page").map((file) => {
  const source = read(file);
  return { path: pathOf(file), need: needIn(source, "openProject\\(.*?, ") ?? needIn(source, "requireViewer\\(") };
});

export const actions = () =>
  serverActions().map(({ name, file }) => {
    const source = readFileSync(join(ROOT, file), "utf8");
    const own = source.slice(source.search(`(const|function) ${name}\\b`)).split("\nexport ")[0];
    return { name, file, need: needIn(own, "(?:project|board)Action\\(\\s*") };
  });
