// Raceboard's own suppression file.
import { type Document, isNode, isScalar, isSeq, LineCounter, parseDocument, stringify, visit } from "yaml";
import { z } from "zod";
import { MAX_RULES, type Rule, RuleFileError, ruleSchema } from "../schema/rule";
import { keyOfRule } from "../schema/rule-scope";

const VERSION = 1;
const TOO_DEEP = "this is nested too deeply";
/** More than one for each field of each rule. The library looks each up from the start of the file. */
const MOST_ALIASES = 8 * MAX_RULES;

/** One kind may stand without brackets. */
function withKindList(rule: unknown): unknown {
  const hasOne = typeof rule === "object" && rule !== null && "kind" in rule && typeof rule.kind === "string";
  return hasOne ? { ...rule, kind: [rule.kind] } : rule;
}

const fileSchema = z.strictObject(
  {
    version: z.literal(VERSION, `this Raceboard reads files that say "version: ${VERSION}"`),
    rules: z.array(z.preprocess(withKindList, ruleSchema)).max(MAX_RULES).nullable(),
  },
  {
    error: ({ code }) => (code === "invalid_type" ? `expected "version: ${VERSION}" and a list of "rules"` : undefined),
  },
);

export function readNative(text: string): Rule[] {
  const lineCounter = new LineCounter();
  const document = documentOf(text, lineCounter);
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const lineOf = (path: PropertyKey[]): number => {
    const node = document.getIn(path, true);
    if (isNode(node) && node.range) return lineAt(node.range[0]);
    return path.length > 0 ? lineOf(path.slice(0, -1)) : 1;
  };

  // YAML takes a leading star for a reference, and its complaint would not say what to do.
  const starred = /^[ \t-]*(?:function|file|library):[ \t]+\*/m.exec(text);
  if (starred) throw new RuleFileError(lineAt(starred.index), "put quotes around a pattern that starts with *");
  const [broken] = document.errors;
  if (broken) {
    const problem = broken.code === "RESOURCE_EXHAUSTION" ? TOO_DEEP : broken.message;
    throw new RuleFileError(lineAt(broken.pos[0]), problem);
  }
  checkNodes(document, lineAt);

  const { data, error } = fileSchema.safeParse(valueOf(document));
  if (data) return data.rules ?? [];
  // A misspelt key is the cause of whatever else its rule lacks.
  const issue = error.issues.find(({ code }) => code === "unrecognized_keys") ?? error.issues[0];
  const path = [...(issue?.path ?? []), ...(issue?.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [])];
  const field = issue?.path.findLast((key) => typeof key === "string" && key !== "rules");
  throw new RuleFileError(lineOf(path), `${field ? `${String(field)}: ` : ""}${issue?.message}`);
}

function documentOf(text: string, lineCounter: LineCounter): Document.Parsed {
  try {
    return parseDocument(text, { lineCounter, prettyErrors: false, uniqueKeys: false });
  } catch (error) {
    // The parser recurses, and runs out of stack at the line that it has reached.
    throw error instanceof RangeError ? new RuleFileError(lineCounter.lineStarts.length, TOO_DEEP) : error;
  }
}

/** The library's own check for repeated keys compares each with every other. */
function checkNodes(document: Document, lineAt: (offset: number) => number): void {
  let aliases = 0;
  visit(document, {
    Alias(_, { range }) {
      if (++aliases > MOST_ALIASES) throw new RuleFileError(lineAt(range?.[0] ?? 0), "there are too many aliases");
    },
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const key of items.map(({ key }) => key).filter((key) => isScalar(key))) {
        if (seen.has(key.value)) throw new RuleFileError(lineAt(key.range?.[0] ?? 0), "Map keys must be unique");
        seen.add(key.value);
      }
    },
  });
}

function valueOf(document: Document): unknown {
  try {
    return document.toJS();
  } catch (error) {
    throw new RuleFileError(1, (error as Error).message);
  }
}

const STYLE = { lineWidth: 0, aliasDuplicateObjects: false };
const asWritten = (rule: Rule): object => ({ ...rule, kind: rule.kind?.length === 1 ? rule.kind[0] : rule.kind });

export function writeNative(rules: readonly Rule[]): string {
  return stringify({ version: VERSION, rules: rules.map(asWritten) }, STYLE);
}

/** A file with those of the rules added that it lacks. Its own rules and comments stay. */
export function extendNative(text: string, rules: readonly Rule[]): { text: string; added: number } {
  const own = readNative(text);
  const known = new Set(own.map(keyOfRule));
  const added = rules.filter((rule) => !known.has(keyOfRule(rule)));
  if (added.length === 0) return { text, added: 0 };
  if (own.length + added.length > MAX_RULES) throw new RuleFileError(1, `it would have more than ${MAX_RULES} rules`);
  const document: Document = parseDocument(text);
  if (own.length === 0) document.set("rules", document.createNode([]));
  const list = document.get("rules");
  if (isSeq(list)) list.items.push(...added.map((rule) => document.createNode(asWritten(rule), STYLE)));
  return { text: document.toString(STYLE), added: added.length };
}
