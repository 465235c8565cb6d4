import type { Run, Shard } from "@/core/schema/upload";
import type { Variables } from "@/agent/shared/programs";
import { cusanNarrowing, variablesInCommand } from "./narrowing";
import type { Naming } from "./target-name";
import { filtersInEnvironment } from "./test-filters";

type Scope = Pick<Run, "target" | "named" | "formerTarget" | "filtered" | "narrowing">;

/** What a run looked at, from its target and from what its tool says of itself. */
export function scopeOf(
  target: Naming & { command: string[]; cwd?: string; env?: Variables },
  { tool, toolArgs }: { tool: string; toolArgs: readonly string[] },
  told: Pick<Run, "filtered" | "narrowing" | "settings">,
  shard?: Shard,
): Scope {
  const { name, named, formerTarget, command, cwd } = target;
  // A default name holds what the command itself sets.
  const env = { ...process.env, ...target.env, ...(named && variablesInCommand(command)) };
  const tools =
    tool === "cusan" ? cusanNarrowing([env.TSAN_OPTIONS, ...toolArgs].join(" "), told.settings, cwd) : told.narrowing;
  const narrowing = { ...tools, ...filtersInEnvironment(env, shard), ...target.filters };
  const isNarrowed = Object.keys(narrowing).length > 0;
  // To name only some of what was left out would make the run seem wider than it was.
  const isExplained = !told.filtered || Object.keys(tools ?? {}).length > 0;
  const filtered = isNarrowed || told.filtered === true;
  return { target: name, named, formerTarget, filtered, narrowing: isNarrowed && isExplained ? narrowing : undefined };
}
