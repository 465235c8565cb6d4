import { z } from "zod";
import type { Site } from "../schema/report";
import { fileName } from "../base/symbols";
import { locationFrame } from "./frames";

/** What a finding can be split by: the target that saw it, the function's whole name, or the line. */
export const PART_KINDS = ["target", "function", "line"] as const;

export const partSchema = z.object({ by: z.enum(PART_KINDS), value: z.string().min(1) });

/** The reports of a finding that have one value in common. */
export type Part = z.infer<typeof partSchema>;

export function partValueOf(by: Part["by"], target: string, { report }: Site): string | null {
  if (by === "target") return target;
  const frame = locationFrame(report);
  if (by === "function") return frame?.function ?? null;
  return frame?.file && frame.line ? `${fileName(frame.file)}:${frame.line}` : null;
}

export function divideSites({ by, value }: Part, target: string, sites: Site[]): { inside: Site[]; outside: Site[] } {
  const isInside = (site: Site): boolean => partValueOf(by, target, site) === value;
  return { inside: sites.filter(isInside), outside: sites.filter((site) => !isInside(site)) };
}
