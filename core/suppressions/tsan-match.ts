// Matches one line of ThreadSanitizer's suppression file as the tool does.
import type { Frame, Report, Stack } from "../schema/report";
import { splitEntry } from "../schema/rule-tsan";

/**
 * The parts between stars must follow each other, anywhere in the text unless `^` or `$` ties them to an end. TSan
 * takes each part at its first occurrence and never tries a later one, so `a$` does not fit "aba".
 */
function fitsPattern(pattern: string, text: string | null | undefined): boolean {
  if (!text) return false;
  const isTied = pattern.startsWith("^");
  const dollar = pattern.indexOf("$");
  const parts = pattern.slice(Number(isTied), dollar < 0 ? undefined : dollar).split("*");
  let end = 0;
  for (const [i, part] of parts.entries()) {
    const at = text.indexOf(part, end);
    if (at < 0 || (isTied && i === 0 && at > 0)) return false;
    end = at + part.length;
  }
  return dollar < 0 || end === text.length || (parts.length > 1 && parts.at(-1) === "");
}

function typeOf({ tool, kind, message }: Report): string | undefined {
  if (tool !== "tsan" && tool !== "cusan") return undefined;
  if (kind === "host-race" || kind === "use-after-free") return "race";
  if (kind === "lock-order") return "deadlock";
  if (kind !== "thread-error") return undefined;
  return message.includes("thread leak") ? "thread" : message.includes("signal") ? "signal" : "mutex";
}

/** Where memory came from and who started a thread do not count. Each lock of a cycle does. */
const isTried = ({ role, label }: Stack): boolean =>
  role === "host" || role === "device" || /^Mutex \w+ (?:acquired here|previously acquired)|^and\b/.test(label);

/** TSan sees a binary's whole path, and prints its name alone. */
export const textsOfFrame = ({ function: name, file, module }: Frame): (string | null | undefined)[] => [
  name,
  file,
  module && (module.includes("/") ? module : `/${module}`),
];

export function fitsEntry(entry: string, report: Report): boolean {
  const [type, pattern] = splitEntry(entry);
  if (typeOf(report) !== type.replace(/_top$/, "")) return false;
  const frames = report.stacks
    .filter(isTried)
    .flatMap(({ frames }) => (type === "race_top" ? frames.slice(0, 1) : frames));
  if (frames.some((frame) => textsOfFrame(frame).some((text) => fitsPattern(pattern, text)))) return true;
  return type !== "race_top" && globalsOf(report).some((text) => fitsPattern(pattern, text));
}

/** The name and the binary of the global variable that a report is about. */
export function globalsOf({ raw }: Report): string[] {
  const at = raw.indexOf("Location is global '");
  const [, name, module] = (at >= 0 && /'(.*)'[^(\n]*(?:\((.*)\+0x)?/.exec(raw.slice(at, at + 4096))) || [];
  return [...(name ? [name] : []), ...(module ? [`/${module}`] : [])];
}
