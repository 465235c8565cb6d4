import type { ReactNode } from "react";
import { SettingsForm } from "@/app/_components/settings/settings-form";
import { ConfirmButton } from "@/app/_components/ui/confirm";
import { Row } from "@/app/_components/ui/layout";
import { Panel } from "@/app/_components/ui/panel";
import type { ProjectSettings } from "@/app/_server/domains/manage/settings";
import { deleteProjectAction } from "@/app/admin/actions";
import { releaseNameAction, saveAction } from "./actions";

export function ProjectPanel({
  slug,
  defaultBranch,
  formerNames,
  owner,
}: ProjectSettings & { owner: boolean }): ReactNode {
  const name = {
    ...{ name: "slug", label: "Name", value: slug, required: true, disabled: !owner },
    warning: `Agents, links and required statuses that use “${slug}” go on working until you release that name.`,
  };
  const branch = {
    ...{ name: "defaultBranch", label: "Default branch", value: defaultBranch, required: true },
    warning: `Every finding and open pull request is judged again. What only “${defaultBranch}” showed is no longer known.`,
  };
  return (
    <Panel title="Project" note={owner ? undefined : "An owner of the board renames or deletes it"}>
      <div className="rows">
        <SettingsForm fields={[name, branch]} save={saveAction.bind(null, slug)} />
        {formerNames.map((former) => (
          <Row key={former} spread>
            <span className="muted">
              It also answers to its former name <code>{former}</code>.
            </span>
            <ConfirmButton
              verb="Release"
              what={`the name ${former}`}
              action={releaseNameAction.bind(null, slug, former)}
            >
              Agents and links that still use it no longer reach this project, and pull requests no longer get the
              status raceboard/{former}.
            </ConfirmButton>
          </Row>
        ))}
      </div>
    </Panel>
  );
}

export function DeletePanel({ slug }: { slug: string }): ReactNode {
  const loss = "Its runs, findings, reviews, comments, rules, members and tokens go with it.";
  return (
    <Panel title="Delete the project">
      <Row spread>
        <p className="muted">{loss}</p>
        <ConfirmButton verb="Delete" what={slug} word={slug} action={deleteProjectAction.bind(null, slug)}>
          {loss} Only a backup can bring them back.
        </ConfirmButton>
      </Row>
    </Panel>
  );
}
