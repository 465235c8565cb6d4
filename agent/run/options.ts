// The flags of `run`, as cli/ hands them over.
import type { RunTool } from "@/core/schema/vocabulary";
import type { WhereOptions } from "../context/revision";
import type { ExportRequest } from "../delivery/export-result";
import type { DeliveryOptions } from "../delivery/spool";
import type { ToolOptions } from "./runners/tools";

/** What `run` and `import` share. */
export interface ResultOptions extends WhereOptions, DeliveryOptions {
  source: boolean;
  suppressionFile?: string;
  export?: ExportRequest[];
  /** A file to add the result to, as Markdown. */
  summary?: string;
}

export interface CtestOptions {
  buildConfig?: string;
  testsRegex?: string;
  excludeRegex?: string;
  labelRegex?: string[];
  labelExclude?: string[];
}

export interface ListOptions extends CtestOptions {
  targets?: string;
  ctest?: string;
  jobsPerGpu?: number;
  gpusPerTarget?: number;
  shardCount?: number;
  shareList?: boolean;
  testArg?: string[];
  testEnv?: [name: string, value: string][];
  skip?: { tools: RunTool[]; names: RegExp }[];
  toolArgFor?: { names: RegExp; arg: string }[];
  timeoutFactor?: number;
  skipHostOnly?: boolean;
  showOutput?: "failed" | "all" | "none";
}

export interface RunOptions extends ResultOptions, ListOptions, ToolOptions {
  programOutput: boolean;
  /** In milliseconds. */
  timeout?: number;
  testTimeout?: number;
}
