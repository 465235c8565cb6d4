import { resolve } from "node:path";
import { z } from "zod";
import { checkoutRoot } from "@/agent/context/git";
import { causeOf, UsageError } from "@/agent/shared/exit";
import { readText } from "@/agent/shared/log-input";
import { parseDuration } from "@/agent/shared/duration";
import { nameTarget } from "../scope/target-name";
import type { ListedTarget } from "./listed-target";
import { isAssignment, splitWords } from "./words";

/** Every scalar is read as text, so that an argument such as 1.10 or 007 stays as it was written. */
const entrySchema = z.strictObject({
  name: z.string().min(1).optional(),
  command: z.union([z.string(), z.array(z.string())]),
  directory: z.string().optional(),
  env: z.record(z.string(), z.string()).optional(),
  timeout: z.string().optional(),
  gpus: z
    .string()
    .regex(/^[1-9]\d*$/, "expected a whole number above 0")
    .transform(Number)
    .optional(),
  serial: z.stringbool({ truthy: ["true"], falsy: ["false"] }).optional(),
});

/** An item of the file, and the words that lead its author to it. */
type Item = [place: string, content: unknown];

/** The targets of a file: a command on each line or, by its extension, a YAML or JSON list. */
export async function readListFile(file: string): Promise<ListedTarget[]> {
  const content = await readText(file);
  const items = /\.(ya?ml|json)$/i.test(file) ? await yamlItems(file, content) : lineItems(file, content);
  const root = (await checkoutRoot()) ?? process.cwd();
  const places = new Map<string, string>();
  return items.map(([place, item]) => {
    try {
      const target = targetOf(item, root);
      const earlier = places.get(target.name);
      if (earlier) throw new Error(`${earlier} is also called "${target.name}": give one of them another name`);
      places.set(target.name, place);
      return target;
    } catch (error) {
      throw new UsageError(`${place}: ${causeOf(error)}`);
    }
  });
}

function lineItems(file: string, content: string): Item[] {
  return content.split(/\r?\n/).flatMap((line, i): Item[] => {
    if (/^\s*(#|$)/.test(line)) return [];
    const [, name, command = line] = /^\s*([^\s'"\\]+):\s(.*)$/.exec(line) ?? [];
    return [[`${file}:${i + 1}`, { name, command }]];
  });
}

async function yamlItems(file: string, content: string): Promise<Item[]> {
  // It is CommonJS, so a bundle gives it no named exports.
  const { parse } = (await import("yaml")).default;
  try {
    const list: unknown = parse(content, { schema: "failsafe" }) || [];
    if (!Array.isArray(list)) throw new Error("it is not a list of targets");
    return list.map((item, i) => [`${file}, target ${i + 1}`, typeof item === "string" ? { command: item } : item]);
  } catch (error) {
    throw new UsageError(`${file}: ${causeOf(error).split("\n")[0]}`);
  }
}

function targetOf(item: unknown, root: string): ListedTarget {
  const { data: entry, error } = entrySchema.safeParse(item);
  if (!entry) throw new Error(error.issues.map(({ path, message }) => [...path, message].join(": ")).join("; "));
  const words = typeof entry.command === "string" ? splitWords(entry.command) : entry.command;
  const start = words.findIndex((word) => !isAssignment(word));
  if (start < 0 || !words[start]) throw new Error("there is no program to run");
  const command = words.slice(start);
  const assigned = words.slice(0, start).map((word) => word.split(/=(.*)/s, 2) as [string, string]);
  const env = { ...entry.env, ...Object.fromEntries(assigned) };
  const program = { command, cwd: resolve(entry.directory ?? "."), env };
  return {
    ...nameTarget(entry.name, program, root),
    ...program,
    timeoutMs: entry.timeout === undefined ? undefined : parseDuration(entry.timeout),
    gpus: entry.gpus,
    serial: entry.serial,
  };
}
