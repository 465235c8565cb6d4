/** How a tool's process ended. */
export interface Exit {
  code: number | null;
  signal: string | null;
  /** Set when the agent stopped it. The agent adds that reason to the run itself. */
  stoppedBy?: "timed-out" | "interrupted";
  /** The time limit that ran out. */
  limitMs?: number;
}

/** The files that hold a copy of what the process printed. */
export interface Output {
  stdout: string;
  stderr: string;
}
