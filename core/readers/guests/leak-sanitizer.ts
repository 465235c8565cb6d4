/** LeakSanitizer, alone or as part of AddressSanitizer. Each stack that leaked is one report. */
import type { Report } from "@/core/schema/report";
import type { GuestFormat } from "./guest-format";
import { hostStacksIn, isWholeFrame, NUMBERED_FRAME } from "../common/sanitizer-frames";
import { toCount } from "../common/values";

const HEADER = /(?:Direct|Indirect) leak of (\d{1,20}) byte\(s\) in \d/;
const SUMMARY = /SUMMARY: \w{1,20}Sanitizer: \d+ byte\(s\) leaked/;

function read([header = "", ...body]: string[], raw: string): Report {
  return {
    tool: "lsan",
    kind: "host-leak",
    severity: "error",
    message: header.replace(/ allocated from:$/, ""),
    accesses: [],
    stacks: hostStacksIn(body),
    allocation: { size: toCount(HEADER.exec(header)?.[1]) },
    raw,
  };
}

export const leakSanitizer: GuestFormat = {
  tool: "lsan",
  cue: /irect leak of |LeakSanitizer/,
  start: (line) => line.search(HEADER),
  belongs: (line) => NUMBERED_FRAME.test(line.trim()),
  end: SUMMARY,
  isWhole: (line) => !NUMBERED_FRAME.test(line.trim()) || isWholeFrame(line),
  read,
  notices: [
    [/LeakSanitizer has encountered a fatal error/, "tool-failed"],
    [new RegExp(`ERROR: LeakSanitizer: detected memory leaks|${SUMMARY.source}`), "reports-missing"],
  ],
};
