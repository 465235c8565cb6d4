import { join } from "node:path";
import type { ReactNode } from "react";
import { getRuntime } from "@/app/_server/platform/runtime";
import { shellQuote } from "@/core/base/shell";
import { Command } from "../ui/code";

/** The command that sends a first run to the board. It names the script in full, which may not be on PATH. */
export function RunHint({ slug }: { slug?: string }): ReactNode {
  const script = join(/* turbopackIgnore: true */ getRuntime().root, "bin", "raceboard.js");
  const project = slug ? ["--project", slug] : [];
  const argv = ["node", script, "run", ...project, "--tool", "memcheck,racecheck", "--", "./your-program"];
  return <Command>{shellQuote(argv)}</Command>;
}
