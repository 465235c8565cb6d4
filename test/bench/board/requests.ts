// What the benchmark of a large project asks for.
import { PAGE_SIZE } from "@/app/_components/list/params";
import { SORT_COLUMNS } from "@/app/_server/domains/findings/list-query";
import { HOT, SLUG } from "./seed";

/** The path of the nth request of its kind, in a project of so many findings. */
type Path = (n: number, findings: number) => string;

const FINDINGS = `/projects/${SLUG}/findings`;
/** Spread over all findings but the hot one. */
const any: (...args: Parameters<Path>) => number = (n, findings) => 2 + ((n * 7919 + 13) % (findings - 1));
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
  "q=stencil&status=open&sort=-count": "search LIKE '%stencil%' AND status = 'open'",
};

export const REQUESTS: Record<string, Path> = {
  list: () => FINDINGS,
  ...Object.fromEntries(SORT_COLUMNS.map((by) => [`sort=${by}`, (n) => `${FINDINGS}?sort=${nth(n, ["", "-"])}${by}`])),
  ...Object.fromEntries(Object.keys(FILTERS).map((filter) => [filter, () => `${FINDINGS}?${filter}`])),
  "any page": (n, findings) => `${FINDINGS}?offset=${any(n, findings - 100)}`,
  "last page": (_, findings) => `${FINDINGS}?sort=title&offset=${findings - 100}`,
  "search, rare": (n, findings) => `${FINDINGS}?q=kernel_${Math.floor(findings / 30) + n}`,
  "search, common": (n) => `${FINDINGS}?q=${nth(n, ["stencil", "reduce", "kernel", "main.cu", "write+scan", "src/"])}`,
  "search, absent": (n) => `${FINDINGS}?q=${nth(n, ["transpose", "stencil_kernal", "e"])}_x${n}`,
  finding: (...args) => `${FINDINGS}/${any(...args)}`,
  "finding's history": (...args) => `${FINDINGS}/${any(...args)}/history`,
  "finding's evidence": (...args) => `${FINDINGS}/${any(...args)}/evidence`,
  "hot finding": () => `${FINDINGS}/${HOT.id}`,
};

export const PAGES: Record<string, Path> = {
  list: (n, findings) => `/p/${SLUG}/findings?page=${1 + ((n * 33) % (findings / PAGE_SIZE))}`,
  search: (n) => `/p/${SLUG}/findings?q=${nth(n, ["stencil", "reduce"])}`,
  finding: (...args) => `/p/${SLUG}/findings/${any(...args)}`,
  "hot finding": () => `/p/${SLUG}/findings/${HOT.id}`,
  overview: () => `/p/${SLUG}/overview`,
  runs: () => `/p/${SLUG}/runs`,
};
