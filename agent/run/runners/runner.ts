import type { Site } from "@/core/schema/report";
import type { Run } from "@/core/schema/upload";
import type { Exit, Output } from "@/agent/shared/process/ending";
import type { KernelMode } from "../cusan/kernels";

/** What a launch does otherwise than the first, for what an earlier one has shown. */
export interface Remedies {
  /** Added to the program's environment. */
  env?: Record<string, string>;
  /**
   * `soon` says that a launch with the marks can follow this one, which may then stop early. `if-possible` is for a
   * launch that none can follow, and that goes without them if their library cannot be had.
   */
  marksTensorCopies?: "now" | "soon" | "if-possible";
  /** The sites that have used up the print limit. */
  without?: Site[];
}

export interface RunRequest {
  /** The program and its arguments, which may start with a launcher such as mpirun. */
  command: readonly string[];
  /** Flags that the user passes through to the tool. */
  toolArgs: readonly string[];
  /** How CuSan checks the threads of kernels. Unset, the program's environment decides. */
  kernels?: KernelMode;
  /** An empty private directory for the tool's files. */
  scratch: string;
  /** Where it runs, if not where the agent does. */
  cwd?: string;
  /** The program's environment, if it is not the agent's. */
  environment?: NodeJS.ProcessEnv;
  /** Asks for the program's own exit status even where the tool would put another in its place. */
  needsStatus?: boolean;
  remedies?: Remedies;
  /** Set for a launch that the user does not see, which leaves the tool's files that they asked for alone. */
  isHidden?: boolean;
  /** Stops whatever the tool has to do before it can start. */
  interrupt?: AbortSignal;
}

/** What a tool found, and what keeps its run from being complete, the program's own failure included. */
export type Detection = Pick<
  Run,
  "sites" | "reasons" | "notes" | "counters" | "settings" | "filtered" | "narrowing" | "suite"
> & {
  toolVersion?: string;
  /** Whether the tool fell silent at its print limit. */
  isFlooded?: boolean;
  /** Whether it was stopped in favour of another launch. */
  isGivenUp?: boolean;
  /** Whether any bytes were marked as a tensor copy's. */
  hasMarked?: boolean;
  /** Set when one of the agent's own defaults has failed the program: the variables that avoid it, and why. */
  retry?: { env: Record<string, string>; note: string };
};

/** A process to start, and the way to read what it leaves behind. */
export interface Launch {
  argv: string[];
  /** Added to the agent's own environment. */
  env: Record<string, string>;
  /** The command line for a person to run, free of scratch paths. */
  reproduce: string[];
  /** How the program ended, if that is known apart from how the tool did. */
  programExit?(toolExit: Exit): Promise<Exit>;
  /** Is told now and then which files each of its processes has mapped. */
  onMappings?: (text: string) => void;
  /** Resolves once the launch is not worth its time. It stays pending, or rejects, if `over` comes first. */
  untilPointless?(over: AbortSignal): Promise<void>;
  collect(exit: Exit, output: Output): Promise<Detection>;
}

/** Prepares one tool's run, or says why it cannot start. */
export type Runner = (request: RunRequest) => Promise<Launch | { refused: Run["reasons"][number] }>;
