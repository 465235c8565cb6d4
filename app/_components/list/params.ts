export const PAGE_SIZE = 50;
export const MAX_SEARCH_LENGTH = 1000;
const MAX_PAGE = 1_000_000;

/** A page's `searchParams`, as Next gives them. */
export type SearchParams = Record<string, string | string[] | undefined>;

export interface QueryProps {
  searchParams: Promise<SearchParams>;
}

export interface Filter {
  /** Its parameter in the URL. */
  name: string;
  label: string;
  options: [value: string, label: string][];
  /** Whether a value outside `options` counts, as for a target or a branch. Such values may hold commas. */
  open?: boolean;
}

/** A NUL can be neither in the database nor in HTML, so a value with one is dropped. */
function valuesOf(given: SearchParams, name: string): string[] {
  return [given[name] ?? []].flat().filter((value) => value !== "" && !value.includes("\0"));
}

export function pageOf(given: SearchParams): number {
  const page = Number(valuesOf(given, "page")[0]);
  return Number.isInteger(page) && page > 0 ? Math.min(page, MAX_PAGE) : 1;
}

/** The search, filters and order of a list. What means nothing is dropped, so that an old or mangled link still opens. */
export function cleanParams(given: SearchParams, filters: Filter[], sortable: readonly string[] = []): URLSearchParams {
  const params = new URLSearchParams();
  const [search] = valuesOf(given, "q");
  if (search) params.set("q", search.slice(0, MAX_SEARCH_LENGTH));
  for (const { name, options, open } of filters) {
    const values = valuesOf(given, name);
    const known = (word: string) => options.some(([value]) => value === word);
    const kept = open ? values : values.flatMap((value) => value.split(",")).filter(known);
    for (const value of new Set(kept)) params.append(name, value);
  }
  const [sort] = valuesOf(given, "sort");
  if (sort && sortable.includes(sort.replace(/^-/, ""))) params.set("sort", sort);
  return params;
}

/** The rows of the page that an address asks for. */
export function sliceOf(given: SearchParams): { skip: number; take: number } {
  return { skip: (pageOf(given) - 1) * PAGE_SIZE, take: PAGE_SIZE };
}

export const asOptions = (values: readonly string[]): Filter["options"] => values.map((value) => [value, value]);
