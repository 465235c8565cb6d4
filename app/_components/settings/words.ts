import type { RequiredCheck } from "@/core/evidence/commit";

export const nameOfCheck = ({ target, tool, gpu }: RequiredCheck): string =>
  `${target} under ${tool}${gpu ? ` on ${gpu}` : ""}`;

export const nameOfRetirable = ({ kind, name }: { kind: string; name: string }): string =>
  `the ${kind === "gpu" ? "GPU" : "target"} ${name}`;
