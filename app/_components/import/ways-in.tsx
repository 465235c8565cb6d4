import type { ReactNode } from "react";
import { Panel } from "../ui/panel";
import { ImportForm } from "./import-form";
import { RunHint } from "./run-hint";

/** With no `slug`, the agent names the project. */
export function RunPanel({ slug }: { slug?: string }): ReactNode {
  return (
    <Panel title="Run a program" note="On a machine with a GPU">
      <RunHint slug={slug} />
      <p className="muted">
        The agent finds this board by itself when it runs as the same user on the same machine. Anywhere else, set{" "}
        <code>RACEBOARD_URL</code> and <code>RACEBOARD_TOKEN</code>, an agent token from the project’s Members page.
      </p>
    </Panel>
  );
}

export function ImportPanel({ slug = "default" }: { slug?: string }): ReactNode {
  return (
    <Panel title="Paste or drop a log" note="One upload, with a run for each log">
      <ImportForm slug={slug} />
    </Panel>
  );
}
