import { z } from "zod";
import { UsageError } from "@/agent/shared/exit";
import type { Variables } from "@/agent/shared/programs";

const strings = z.array(z.string()).default([]);

/** The properties of a test that the agent honours, as `ctest --show-only=json-v1` gives them. */
export const propertiesSchema = z.object({
  WORKING_DIRECTORY: z.string().default("."),
  ENVIRONMENT: strings,
  ENVIRONMENT_MODIFICATION: strings,
  TIMEOUT: z.number().optional(),
  TIMEOUT_AFTER_MATCH: z.object({ timeout: z.number(), regex: strings }).optional(),
  DISABLED: z.boolean().optional(),
  WILL_FAIL: z.boolean().optional(),
  SKIP_RETURN_CODE: z.number().optional(),
  PASS_REGULAR_EXPRESSION: strings,
  FAIL_REGULAR_EXPRESSION: strings,
  SKIP_REGULAR_EXPRESSION: strings,
  RUN_SERIAL: z.boolean().optional(),
  RESOURCE_LOCK: strings,
  RESOURCE_GROUPS: z.array(z.object({ requirements: z.array(z.object({ ".type": z.string() })) })).default([]),
  REQUIRED_FILES: strings,
  /** ctest has added those that follow from the fixtures. */
  DEPENDS: strings,
  FIXTURES_SETUP: strings,
  FIXTURES_CLEANUP: strings,
  FIXTURES_REQUIRED: strings,
});

export type Properties = z.infer<typeof propertiesSchema>;

const SEPARATORS: Record<string, string> = { string: "", path_list: ":", cmake_list: ";" };

/** How a test's environment differs from the agent's. */
export function environmentOf({ ENVIRONMENT, ENVIRONMENT_MODIFICATION }: Properties): Variables {
  const set: Variables = {};
  for (const entry of ENVIRONMENT) {
    const [name, value] = entry.split(/=(.*)/s);
    if (name) set[name] = value;
  }
  const modified = new Map<string, string | undefined>();
  for (const entry of ENVIRONMENT_MODIFICATION) {
    const [, name = "", operation, value = ""] = /^([^=]+)=(\w+):(.*)$/s.exec(entry) ?? [];
    const [, kind = "", end] = /^(string|path_list|cmake_list)_(append|prepend)$/.exec(operation ?? "") ?? [];
    if (operation === "reset") modified.delete(name);
    else if (operation === "set") modified.set(name, value);
    else if (operation === "unset") modified.set(name, undefined);
    else if (!end) throw new UsageError(`ENVIRONMENT_MODIFICATION "${entry}" has no operation that ctest knows`);
    else {
      const current = modified.has(name) ? modified.get(name) : { ...process.env, ...set }[name];
      const parts = end === "append" ? [current, value] : [value, current];
      modified.set(name, current ? parts.join(SEPARATORS[kind]) : value);
    }
  }
  return { ...set, ...Object.fromEntries(modified) };
}

/** In CMake's dialect a dot matches a newline, and braces, escaped letters and a bracket's backslashes are plain. */
export function cmakeRegex(pattern: string): RegExp {
  let depth = 0;
  const source = pattern.replace(/^(?:\.\*)+|\|(?:\.\*)+|\[\^?\]?[^\]]*\]|\\.|[{}()]/gs, (piece) => {
    if (piece === "(" || piece === ")") {
      depth += piece === "(" ? 1 : -1;
      return piece;
    }
    // A leading `.*` changes no outcome, and would make the search quadratic.
    if (/^[.|]/.test(piece)) return depth === 0 ? piece.replaceAll(".*", "") : piece;
    if (piece.startsWith("[")) return `${piece.slice(0, -1).replace(/[\\\]]/g, "\\$&")}]`;
    if (piece.length === 1) return `\\${piece}`;
    return /\w/.test(piece) ? piece.slice(1) : piece;
  });
  try {
    return new RegExp(source, "s");
  } catch {
    // ctest, too, lets a pattern that does not compile match nothing.
    return /(?!)/;
  }
}
