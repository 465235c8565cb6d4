import type { ReactNode } from "react";
import type { StoredRun } from "@/app/_server/domains/runs";
import { shellQuote } from "@/core/base/shell";
import { withOneTest } from "@/core/suites/one-test";
import { shortCommit } from "../format";
import { Command } from "../ui/code";
import { Panel } from "../ui/panel";

function circumstances({ commit, dirty, gpu }: StoredRun): string {
  const parts = [commit && `at commit ${shortCommit(commit)}`, dirty && "with uncommitted changes", gpu && `on ${gpu}`];
  const known = parts.filter(Boolean).join(" ");
  return known && `It ran ${known}`;
}

/** The command that shows a run's reports again, or one test's, to be typed at the root of the checkout. */
export function Reproduce({ run, test }: { run: StoredRun; test?: string }): ReactNode {
  const whole = run.reproduce.length > 0 ? run.reproduce : run.command;
  const argv = withOneTest(whole, run.suite, test) ?? whole;
  // "./" keeps a folder whose name starts with a dash from being taken for an option.
  const folder = run.directory && run.directory !== "." ? run.directory.replace(/^-/, "./-") : null;
  const enter = folder ? `${shellQuote(["cd", folder])} && ` : "";
  return (
    <Panel title="Reproduce" note={circumstances(run)}>
      {argv.length > 0 ? (
        <Command>{enter + shellQuote(argv)}</Command>
      ) : (
        <p className="muted">
          A log does not say which command made it. <code>raceboard run</code> records the command with each run.
        </p>
      )}
    </Panel>
  );
}
