// What the benchmark of a large project asks for.
import { PAGE_SIZE } from "@/app/_components/list/params";
import { SORT_COLUMNS } from "@/app/_server/domains/findings/list-query";
import { FINDINGS as COUNT, HOT, SLUG } from "./seed";

/** For each kind of request, the path of the nth. */
export type Requests = Record<string, (n: number) => string>;

const FINDINGS = `/projects/${SLUG}/findings`;
const MONTH_AGO = new Date(Date.now() - 30 * 86_400_000).toISOString().slice(0, 10);
/** Spread over all findings but the hot one. */
const any = (n: number, count = COUNT) => 2 + ((n * 7919 + 13) % (count - 1));
const nth = (n: number, choices: string[]) => choices[n % choices.length];

/** Each filter with the condition that counts the same findings in SQL, to show that `total` is exact. */
export const FILTERS = {
  "status=open&review=unreviewed": "status = 'open' AND review = 'unreviewed'",
  "kind=leak&tool=racecheck": "kind = 'leak' AND 'racecheck' = ANY(tools)",
  "target=test-0": "'test-0' = ANY(targets)",
  "assignee=team-3": "assignee = 'team-3'",
  "branch=main": "on_default_branch",
  "branch=feature-37":
    "id IN (SELECT finding_id FROM sightings JOIN runs r ON r.id = run_id WHERE branch = 'feature-37')",
  "suppressed=no": "id NOT IN (SELECT finding_id FROM suppressions)",
  "suppressed=yes": "id IN (SELECT finding_id FROM suppressions)",
  "rule=1": "id IN (SELECT finding_id FROM suppressions)",
  [`openedSince=${MONTH_AGO}`]: `turns[1] >= '${MONTH_AGO} UTC'`,
  [`fixedSince=${MONTH_AGO}`]: `turns[2] >= '${MONTH_AGO} UTC'`,
};

const sorted = (by: string) => (n: number) =>
  `${FINDINGS}?sort=${nth(n, ["", "-"])}${by}&offset=${any(n, COUNT - 100)}`;

export const LISTS: Requests = {
  list: () => FINDINGS,
  ...Object.fromEntries(SORT_COLUMNS.map((by) => [`any page by ${by}`, sorted(by)])),
  ...Object.fromEntries(Object.keys(FILTERS).map((filter) => [filter, () => `${FINDINGS}?${filter}`])),
  finding: (n) => `${FINDINGS}/${any(n)}`,
  "finding's history": (n) => `${FINDINGS}/${any(n)}/history`,
  "finding's evidence": (n) => `${FINDINGS}/${any(n)}/evidence`,
  "hot finding": () => `${FINDINGS}/${HOT.id}`,
};

/** Words that every finding has, of which none implies another. */
export const IN_ALL =
  "kernel+write+solver::grid+launch+main.cu+bytes+/builds/solver+solver/src+grid.cu+::step+part+.cu:+of+src/main+src/grid";

/** Every three letters in a row of those words. */
const FRAGMENTS = IN_ALL.split("+")
  .flatMap((word) => Array.from({ length: word.length - 2 }, (_, at) => word.slice(at, at + 3)))
  .join("+");

export const SEARCHES: Requests = {
  rare: (n) => `${FINDINGS}?q=kernel_${Math.floor(COUNT / 30) + n}`,
  absent: (n) => `${FINDINGS}?q=${nth(n, ["transpose", "stencil_kernal", "e"])}_x${n}`,
  common: (n) => `${FINDINGS}?q=${nth(n, ["stencil", "kernel", "main.cu", "write+scan", "e"])}&status=open&sort=-count`,
  "five words in all, any page": (n) => `${sorted("title")(n)}&q=kernel+write+solver::grid+launch+main.cu`,
  "fifteen words in all, any page": (n) => `${sorted("location")(n)}&q=${IN_ALL}`,
  "a rare word among fragments that all have": (n) => `${FINDINGS}?q=${FRAGMENTS}+kernel_${Math.floor(COUNT / 30) + n}`,
  "in all, and not suppressed": (n) => `${sorted("count")(n)}&q=kernel+write&suppressed=no`,
};

export const PAGES: Requests = {
  list: (n) => `/p/${SLUG}/findings?page=${any(n, COUNT / PAGE_SIZE - 1)}`,
  search: (n) => `/p/${SLUG}/findings?q=${nth(n, ["stencil", "reduce"])}`,
  finding: (n) => `/p/${SLUG}/findings/${any(n)}`,
  "hot finding": () => `/p/${SLUG}/findings/${HOT.id}`,
  overview: () => `/p/${SLUG}/overview`,
  runs: () => `/p/${SLUG}/runs`,
};
