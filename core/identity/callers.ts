/** Which of the user's host frames say which bug a report is. */
import type { Kind } from "../schema/kinds";
import type { Frame, Report } from "../schema/report";
import { baseName, fileName } from "../base/symbols";
import { hasLine, isLibraryFrame } from "./frames";

/** What goes wrong in a call that programs wrap in a helper, where the fault is that of the helper's caller. */
const THROUGH_HELPERS: ReadonlySet<string> = new Set<Kind>([
  "leak",
  "host-leak",
  "unused-memory",
  "api-error",
  "host-api-access",
  "uninitialized-copy",
]);

export const isThroughHelpers = (kind: string): boolean => THROUGH_HELPERS.has(kind);

const MOST_CALLERS = 6;

const HELPER_NAME =
  /alloc|make|create|new|acquire|reserve|resize|grow|buffer|array|vector|tensor|matrix|storage|pool|copy|cpy|upload|download|to_?(?:device|host)|check|call|wrap|launch|sync|free|release|^operator|^~/i;
const HELPER_FILE = /alloc|mem|pool|buffer|util|helper|common|wrap|check|\.(?:cuh|h|hh|hpp|hxx|inl|ipp)$/i;
const TEST_NAME = /^(?:main|<module>|test.*|.*_tests?|_*C_?A_?T_?C_?H.*|DOCTEST_.*)$/i;
const TEST_FILE = /^tests?[_.-]|[_-](?:unit)?tests?\.|Tests?\./;

const nameOf = (frame: Frame): string => baseName(frame.function ?? "");
const isTest = (frame: Frame): boolean => TEST_NAME.test(nameOf(frame));
const isInTests = (frame: Frame): boolean => isTest(frame) || TEST_FILE.test(fileName(frame.file ?? ""));
const looksLikeHelper = (frame: Frame): boolean =>
  HELPER_NAME.test(nameOf(frame)) || HELPER_FILE.test(fileName(frame.file ?? ""));

/** The user's frames, as far as they are told as well as the best of them: by line, else by name. */
function ownFrames(frames: Frame[]): Frame[] {
  const own = frames.filter((frame) => !isLibraryFrame(frame));
  const lined = own.filter(hasLine);
  if (lined.length > 0) return lined;
  const named = own.filter((frame) => frame.function !== null);
  return named.length > 0 ? named : own;
}

/**
 * The user's innermost frame, and for a leak or a failed call its callers too. No stack says which function is a mere
 * helper, so the first caller always counts. Those above it differ from test to test, and count only while the
 * function below looks like one more helper.
 */
export function callersOf(report: Report, frames: Frame[]): Frame[] {
  const own = ownFrames(frames);
  const [innermost] = own;
  if (!innermost || !isThroughHelpers(report.kind)) return own.slice(0, 1);
  // Whatever the rest of the product calls into this file by is as good as a helper.
  const outside = own.find((frame) => frame.file !== innermost.file);
  const entry = outside && !isInTests(outside) ? own.indexOf(outside) : 0;
  const last = own.findIndex((frame, i) => isTest(frame) || (i > 0 && i >= entry && !looksLikeHelper(frame)));
  return own.slice(0, Math.min(last < 0 ? own.length : last + 1, MOST_CALLERS));
}
