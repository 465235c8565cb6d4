import { mangledNameParts } from "./mangling";
import { remembering } from "./remember";

/** An operator's name holds brackets that open no group. */
const OPERATOR =
  /\boperator\b ?(\(\)|\[\]|->\*?|<=>|<<=?|>>=?|\+\+|--|&&|\|\||[-+*/%^&|<>=!~,]=?|(?:new|delete)\b(?: ?\[\])?)/y;
/** Whatever lies between these is passed over in one step. */
const LANDMARK = /[<([{>)\]}]|\boperator\b/g;
const OPENING = "<([{";

/** Namespaces that change with a library's version, the target or the translation unit. */
const VOLATILE_NAMESPACE = /^(?:[A-Z]+_\d{6}\w*|_?_(?:v_?)?\d+|_V_\d\w*|__cxx11|_INTERNAL_?\w*|_GLOBAL__N\w*|cudapy)$/;

/** Ids and line numbers that compilers weave into the names of kernels. */
const GENERATED_NAMES: [RegExp, string][] = [
  [/\.(?:isra|constprop|part|cold|llvm|lto_priv|__uniq)\b.*/, ""],
  [/^(?:julia|japi\d|jfptr)_(.+)_\d+$/, "$1"],
  [/#\d+|;$/g, ""],
  // Triton lists the specialization of each argument: kernel_0d1d2de.
  [/_0(?=\d*[cde])[cde]{0,2}1[0-9cde]*$/, ""],
  [/^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l\d+\w*$/, "$1"],
  [/^nvkernel_(.+)_F\d+L\d+_\d+$/, "$1"],
  // OpenMP regions are numbered through the file, and Numba's functions through the process.
  [/^\.(omp_outlined|omp_task_entry).*/, "$1"],
  [/[.$]_?omp_(?:fn|outlined).*|\$\d+$/, ""],
  // OpenACC: function_line_gpu.
  [/_\d+_gpu(?:__red)?$/, "_gpu"],
];

/** Rewrites each outermost bracketed group, and each operator's name outside one. */
function rewrite(symbol: string, group: (text: string) => string, operator: (sign: string) => string): string {
  let result = "";
  let depth = 0;
  // Where the open group, or else the text not yet copied, begins.
  let start = 0;
  LANDMARK.lastIndex = 0;
  while (LANDMARK.test(symbol)) {
    const end = LANDMARK.lastIndex;
    const char = symbol.charAt(end - 1);
    if (char === "r") {
      const at = (OPERATOR.lastIndex = end - "operator".length);
      const sign = OPERATOR.exec(symbol)?.[1];
      if (sign === undefined) continue;
      LANDMARK.lastIndex = OPERATOR.lastIndex;
      if (depth > 0) continue;
      result += symbol.slice(start, at) + operator(sign.replace(" ", ""));
      start = OPERATOR.lastIndex;
    } else if (OPENING.includes(char)) {
      if (depth++ > 0) continue;
      result += symbol.slice(start, end - 1);
      start = end - 1;
    } else if (depth > 0 && !(char === ">" && symbol[end - 2] === "-") && --depth === 0) {
      result += group(symbol.slice(start, end));
      start = end;
    }
  }
  return depth === 0 ? result + symbol.slice(start) : result;
}

/** Stands in for the space in `operator new`, so that the name stays one word. */
const JOINER = "\u00b7";
const spellOperator = (sign: string): string => `operator${/^\w/.test(sign) ? JOINER : ""}${sign}`;

function plainNameParts(symbol: string): string[] {
  const bare = rewrite(symbol, () => "", spellOperator)
    .replace(/ (?:const|volatile|noexcept|&&?)(?=::| |$)/g, "")
    .trim();
  const conversion = bare.search(/\boperator /);
  // What stands before the last space is a return type.
  const start = bare.lastIndexOf(" ", conversion < 0 ? undefined : conversion) + 1;
  return bare
    .slice(start)
    .replace(/^[*&]+/, "")
    .replaceAll(JOINER, " ")
    .split("::")
    .filter(Boolean);
}

/** A function's namespaces, classes and name, without arguments, mangling or version namespaces. */
export const nameParts: (symbol: string) => readonly string[] = remembering((symbol) => {
  const parts = mangledNameParts(symbol) ?? plainNameParts(symbol);
  // Rust ends each path with a hash.
  if (parts.length > 1 && /^h[0-9a-f]{16}$/.test(parts.at(-1) ?? "")) parts.pop();
  const name = parts.pop();
  if (name === undefined) return [symbol.trim()];
  const stable = GENERATED_NAMES.reduce((text, [pattern, kept]) => text.replace(pattern, kept), name.slice(0, 1000));
  return [...parts.filter((part) => !VOLATILE_NAMESPACE.test(part)), stable || name];
});

/** A function's own name: all that compute-sanitizer's XML gives, and so all that identity may rest on. */
export function baseName(symbol: string): string {
  return nameParts(symbol).at(-1) ?? symbol;
}

const LONGEST_SHORT_SYMBOL = 160;

/** A symbol to be read at a glance: `cub::BlockReduce<…>::Reduce<…>(…)`. */
export function shortenSymbol(symbol: string): string {
  const collapse = (group: string): string =>
    group.length <= 24 ? group : group.startsWith("[") ? "" : `${group.charAt(0)}…${group.slice(-1)}`;
  const short =
    mangledNameParts(symbol) === null
      ? rewrite(symbol, collapse, (sign) => spellOperator(sign).replace(JOINER, " "))
          .split("::")
          .filter((part) => !VOLATILE_NAMESPACE.test(part))
          .join("::")
          .trim()
      : nameParts(symbol).join("::");
  const text = short || symbol;
  return text.length > LONGEST_SHORT_SYMBOL ? `…${text.slice(-LONGEST_SHORT_SYMBOL)}` : text;
}

/** The last part of a Unix or Windows path. */
export function fileName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}
