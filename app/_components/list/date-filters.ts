import { sinceSchema } from "@/app/_server/domains/findings/list-query";
import { asOptions, type Filter, type SearchParams } from "./params";

const LABELS = { openedSince: "New or back since", fixedSince: "Fixed since" };

/** The overview links to these. They have no choices of their own, so they show only while a link sets them. */
export function dateFilters(given: SearchParams): Filter[] {
  return Object.entries(LABELS).map(([name, label]) => {
    const { data } = sinceSchema.safeParse(given[name]);
    return { name, label, options: asOptions(data ? [data] : []) };
  });
}
