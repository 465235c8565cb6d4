// How this tab last showed each list, so that the way back to it keeps its search, filters, order and page.

const keyOf = (path: string): string => `raceboard-view-${path}`;

export function rememberView(path: string, query: string): void {
  sessionStorage.setItem(keyOf(path), query);
}

export function lastView(path: string): string {
  const query = sessionStorage.getItem(keyOf(path));
  return query ? `${path}?${query}` : path;
}
