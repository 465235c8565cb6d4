import { locationFrame } from "../identity/frames";
import type { Report } from "../schema/report";
import { fileName, nameParts } from "../base/symbols";
import { judgedStacks } from "./match";
import type { Selector } from "../schema/rule";

/** A narrow rule that matches the report, for a person to widen. */
export function suggestSelector(report: Report): Selector {
  const frames = judgedStacks(report).flatMap((stack) => stack.frames);
  const frame = locationFrame(report) ?? frames.find((each) => each.function !== null) ?? frames[0];
  return {
    kind: [report.kind],
    function: frame?.function ? nameParts(frame.function).join("::") : undefined,
    file: frame?.file ? fileName(frame.file) : undefined,
    library: frame?.module && !frame.file ? fileName(frame.module) : undefined,
    code: report.api?.code,
  };
}
