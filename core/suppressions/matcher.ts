// Finds the rules that cover a finding without trying each of them.
import { groupBy } from "../base/group";
import { rememberingFor } from "../base/remember";
import type { Report } from "../schema/report";
import { covers, namedLibrary, pathInCheckout, qualifiedName, recordOf, type Subject } from "./match";
import { literalsOfRecord } from "./record-match";
import type { Rule, Selector } from "../schema/rule";
import { isExpired } from "../schema/rule-scope";
import { globalsOf, textsOfFrame } from "./tsan-match";
import { splitEntry } from "../schema/rule-tsan";

/** The end of a longer literal tells it from others well enough. */
const LONGEST_LITERAL = 48;

/** Texts of which each stands in some name of any report that the selector fits. */
function literalsOf(selector: Selector): string[] {
  const { function: name, file, library, tsan } = selector;
  const globs = [name, file?.replace(/^\.\//, ""), library && !namedLibrary(library) ? library : undefined];
  const record = recordOf(selector);
  const literals = [
    ...globs.flatMap((glob) => glob?.split(/[*?]/) ?? []),
    ...(tsan === undefined ? [] : (splitEntry(tsan)[1].split("$")[0] ?? "").split(/[*^]/)),
    ...(record ? literalsOfRecord(record) : []),
  ];
  return [...new Set(literals.filter(Boolean).map((literal) => literal.slice(-LONGEST_LITERAL)))];
}

function* namesIn(report: Report, subject: Subject): Iterable<string | null | undefined> {
  yield report.api?.call;
  yield* globalsOf(report);
  for (const { frames } of report.stacks) {
    for (const frame of frames) {
      yield* textsOfFrame(frame);
      if (frame.function !== null) yield qualifiedName(frame);
      if (frame.file !== null)
        yield* [frame.file, pathInCheckout(frame.file, subject)].map((path) => path?.replaceAll("\\", "/"));
    }
  }
}

interface Node {
  next: Map<number, Node>;
  rules: number[];
}

/** Says which of many literals stand in a text. */
class LiteralTree {
  private readonly root: Node = { next: new Map(), rules: [] };
  private readonly known = new Map<string, number[]>();

  add(literal: string, rule: number): void {
    let node = this.root;
    for (let at = 0; at < literal.length; at++) {
      const next = node.next.get(literal.charCodeAt(at)) ?? { next: new Map(), rules: [] };
      node.next.set(literal.charCodeAt(at), next);
      node = next;
    }
    node.rules.push(rule);
  }

  rulesIn(text: string): number[] {
    let rules = this.known.get(text);
    if (rules) return rules;
    const ends = new Set<Node>();
    for (let start = 0; start < text.length; start++) {
      let node = this.root.next.get(text.charCodeAt(start));
      for (let at = start + 1; node; node = node.next.get(text.charCodeAt(at++)))
        if (node.rules.length > 0) ends.add(node);
    }
    if (this.known.size >= 10_000) this.known.clear();
    this.known.set(text, (rules = [...ends].flatMap((node) => node.rules)));
    return rules;
  }
}

/** Gives those of the items whose selector covers a subject, in their order. */
export function matcherOf<Item>(
  items: readonly Item[],
  selectorOf: (item: Item) => Selector,
): (subject: Subject) => Item[] {
  if (items.length === 0) return () => [];
  const selectors = items.map(selectorOf);
  const literals = selectors.map(literalsOf);
  const sharers = groupBy(literals.flat(), (literal) => literal);
  const rarity = (literal: string): number => (sharers.get(literal)?.length ?? 0) - literal.length / 100;
  const tree = new LiteralTree();
  const unindexed: number[] = [];
  literals.forEach((own, rule) => {
    const [rarest] = own.sort((a, b) => rarity(a) - rarity(b));
    if (rarest === undefined) unindexed.push(rule);
    else tree.add(rarest, rule);
  });
  const records = [...selectors.keys()].filter((rule) => selectors[rule]?.record !== undefined);

  const bySort = new Map<string, number[]>();
  function alwaysTried({ kind, api, stacks }: Report): number[] {
    const lacksName =
      records.length > 0 && stacks.some(({ frames }) => frames.some((frame) => frame.function === null));
    const sort = `${kind} ${api?.code} ${lacksName}`;
    const mayFit = ({ kind: kinds, code }: Selector = {}): boolean =>
      (kinds?.includes(kind) ?? true) && (code === undefined || code === api?.code);
    if (!bySort.has(sort))
      bySort.set(
        sort,
        [...unindexed, ...(lacksName ? records : [])].filter((rule) => mayFit(selectors[rule])),
      );
    return bySort.get(sort) ?? [];
  }

  return (subject) => {
    // A rule has to fit every site, so the first is enough to choose by.
    const report = subject.sites[0]?.report;
    if (!report) return [];
    const candidates = new Set(alwaysTried(report));
    for (const name of namesIn(report, subject)) if (name) for (const rule of tree.rulesIn(name)) candidates.add(rule);
    const fitting = [...candidates].filter((rule) => covers(selectors[rule]!, subject));
    return fitting.sort((a, b) => a - b).map((rule) => items[rule]!);
  };
}

const matcherOfRules = rememberingFor((rules: readonly Rule[]) => matcherOf(rules, (rule) => rule));

/** The first rule in force that covers the subject. */
export function suppressorOf(rules: readonly Rule[], subject: Subject): Rule | undefined {
  return matcherOfRules(rules)(subject).find((rule) => !isExpired(rule));
}
