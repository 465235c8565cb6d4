/** One thing that a node needs. `failed` keeps runs from working or from arriving; `warning` makes them poorer. */
export interface Check {
  name: string;
  status: "ok" | "warning" | "failed";
  detail: string;
  /** How to put it right. */
  fix?: string;
}

export const ok = (name: string, detail: string): Check => ({ name, status: "ok", detail });

export function lacks(name: string, status: "warning" | "failed", detail: string, fix: string): Check {
  return { name, status, detail, fix };
}
