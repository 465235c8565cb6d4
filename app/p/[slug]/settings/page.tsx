import { Send } from "lucide-react";
import type { ReactNode } from "react";
import { KeepFresh } from "@/app/_components/shell/live-updates";
import { ActionButton } from "@/app/_components/ui/action-button";
import { DeliveriesTable } from "@/app/_components/settings/deliveries-table";
import { RequiredChecks } from "@/app/_components/settings/required-checks";
import { Retirements } from "@/app/_components/settings/retirements";
import { SettingsForm } from "@/app/_components/settings/settings-form";
import { ConfirmButton } from "@/app/_components/ui/confirm";
import { EmptyState } from "@/app/_components/ui/empty-state";
import { Page, PageHeader } from "@/app/_components/ui/layout";
import { Notice } from "@/app/_components/ui/notice";
import { Panel } from "@/app/_components/ui/panel";
import { requireViewer } from "@/app/_server/domains/auth";
import { listRetirable, listRetirements } from "@/app/_server/domains/manage/retirements";
import { usualChecks } from "@/app/_server/domains/status/usual";
import { getDb } from "@/app/_server/platform/db";
import { listDeliveries } from "@/app/_server/platform/deliveries/list";
import { FORGES, parseRepository } from "@/app/_server/reactions/forge/forge";
import { describeSettings, type ProjectSettings } from "@/app/_server/domains/manage/settings";
import { getRuntime } from "@/app/_server/platform/runtime";
import { requiredChecksSchema } from "@/core/evidence/commit";
import { openProject, type ProjectPageProps } from "../open-project";
import {
  bringBackAction,
  dismissDeliveryAction,
  removeWebhookAction,
  requireChecksAction,
  retireAction,
  retryAction,
  saveAction,
  testWebhookAction,
} from "./actions";
import { DeletePanel, ProjectPanel } from "./project-panels";

const MOST_CHOICES = 1000;

function ForgeState({ repository }: { repository: string }): ReactNode {
  const { forge } = parseRepository(repository);
  const { title, tokenVariable } = FORGES[forge];
  const { token, apiUrl } = getRuntime().forges[forge];
  if (token) {
    return (
      <p className="muted">
        Comments and statuses go to {title} at <code>{apiUrl}</code>.
      </p>
    );
  }
  return (
    <Notice tone="warning" title={`The board has no token for ${title}`}>
      Start it with <code>{tokenVariable}</code> set.
    </Notice>
  );
}

async function RepositoryPanel({ slug, repository }: ProjectSettings): Promise<ReactNode> {
  const { owner } = await requireViewer("member");
  const placeholder = owner ? "github:owner/name or gitlab:group/name" : "An owner of the board sets this";
  const fields = [{ name: "repository", label: "Repository", value: repository ?? "", placeholder, disabled: !owner }];
  return (
    <Panel title="Pull requests" note="One comment and a commit status for each">
      <div className="rows">
        {repository && <ForgeState repository={repository} />}
        <SettingsForm fields={fields} save={saveAction.bind(null, slug)} />
      </div>
    </Panel>
  );
}

function WebhookPanel({ slug, webhookHost: host }: ProjectSettings): ReactNode {
  const fields = [
    {
      name: "webhookUrl",
      label: "Webhook URL",
      required: !host,
      placeholder: host ? `Set, to ${host}` : "A Slack webhook, or your own",
    },
    { name: "webhookSecret", label: "Signing secret", placeholder: host ? "Set" : "Leave empty for a random one" },
  ];
  return (
    <Panel title="Webhook" note="New and regressed findings of the default branch">
      <SettingsForm fields={fields} save={saveAction.bind(null, slug)}>
        {host && <ActionButton action={testWebhookAction.bind(null, slug)}>Send a test</ActionButton>}
        {host && (
          <ConfirmButton verb="Remove" what="the webhook" action={removeWebhookAction.bind(null, slug)}>
            Its secret is forgotten, and the messages that still wait for it are dropped.
          </ConfirmButton>
        )}
      </SettingsForm>
    </Panel>
  );
}

export default async function SettingsPage({ params }: ProjectPageProps): Promise<ReactNode> {
  const project = await openProject((await params).slug, "admin");
  const { slug } = project;
  const { owner } = await requireViewer("member");
  const settings = await describeSettings(project);
  const usual = (await usualChecks(getDb(), project)).flatMap(
    ({ target, tool, gpu }) => requiredChecksSchema.element.safeParse({ target, tool, gpu }).data ?? [],
  );
  const deliveries = await listDeliveries(project);
  return (
    <Page narrow>
      <PageHeader title="Settings" />
      {(project.repository ?? project.webhookUrl) && !getRuntime().publicUrl && (
        <Notice tone="warning" title="Links in comments and messages may work only on the board's own machine">
          Start the board with <code>RACEBOARD_PUBLIC_URL</code> set to the address that your team opens.
        </Notice>
      )}
      <ProjectPanel {...settings} owner={owner} />
      <RepositoryPanel {...settings} />
      <Panel title="Required checks" note="A pull request’s status waits for these">
        <RequiredChecks required={settings.requiredChecks} usual={usual} save={requireChecksAction.bind(null, slug)} />
      </Panel>
      <Retirements
        retired={await listRetirements(project)}
        choices={await listRetirable(project, MOST_CHOICES)}
        retire={retireAction.bind(null, slug)}
        bringBack={bringBackAction.bind(null, slug)}
      />
      <WebhookPanel {...settings} />
      <div id="deliveries">
        <Panel title="Deliveries" flush>
          {deliveries.length > 0 ? (
            <DeliveriesTable
              deliveries={deliveries}
              retry={retryAction.bind(null, slug)}
              dismiss={dismissDeliveryAction.bind(null, slug)}
            />
          ) : (
            <EmptyState icon={Send} title="Nothing sent yet">
              Comments and webhook messages are listed here, with the cause of any failure.
            </EmptyState>
          )}
        </Panel>
      </div>
      {owner && <DeletePanel slug={slug} />}
      {deliveries.some(({ state }) => state === "pending") && <KeepFresh slug={slug} />}
    </Page>
  );
}
