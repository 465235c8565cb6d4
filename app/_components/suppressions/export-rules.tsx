import type { ReactNode } from "react";
import type { Project } from "@/app/_server/platform/db";
import { exportRuleFile } from "@/app/_server/domains/suppressions/files";
import { RULE_FORMATS, type RuleFormat } from "@/core/schema/vocabulary";
import { DownloadLink } from "../exports/download-link";
import { plural } from "../format";
import { Disclosure } from "../ui/disclosure";
import { Panel } from "../ui/panel";
import { Notes } from "./notes";

const LABELS: Record<RuleFormat, string> = {
  raceboard: "For the repository",
  "compute-sanitizer": "For compute-sanitizer",
  tsan: "For ThreadSanitizer",
};

async function Format({ project, format }: { project: Project; format: RuleFormat }): Promise<ReactNode> {
  const { notes } = await exportRuleFile(project, format);
  return (
    <div className="rows">
      <DownloadLink slug={project.slug} path={`suppressions/export?format=${format}`}>
        {LABELS[format]}
      </DownloadLink>
      {notes.length > 0 && (
        <Disclosure summary={`${plural(notes.length, "rule")} not written in full`}>
          <Notes notes={notes} />
        </Disclosure>
      )}
    </div>
  );
}

export function ExportRules({ project }: { project: Project }): ReactNode {
  return (
    <Panel title="Export">
      {RULE_FORMATS.map((format) => (
        <Format key={format} project={project} format={format} />
      ))}
    </Panel>
  );
}
