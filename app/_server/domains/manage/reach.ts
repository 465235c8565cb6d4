import type { Principal } from "../auth/principal";
import type { Project } from "@/app/_server/platform/db";
import { Refusal } from "@/app/_server/platform/http/refusal";
import { getRuntime } from "@/app/_server/platform/runtime";
import type { SettingsChange } from "./settings";

/**
 * Two settings make the board act with its own means: its forge token, and its place inside a network. Those are an
 * owner's to lend. Origins are listed, and not told by their address, which a name's holder can change at any time.
 */
export function refuseOverreach(
  project: Project,
  { slug, repository, webhookUrl }: SettingsChange,
  by: Principal,
): void {
  if (by.owner) return;
  // A name decides whose uploads a project gets, and a refusal would tell which names are taken.
  if (slug && slug !== project.slug) throw new Refusal("forbidden", "only an owner of the board may rename a project");
  if (repository && repository !== project.repository) {
    throw new Refusal(
      "forbidden",
      "only an owner of the board may name a repository: the board's own token writes there",
    );
  }
  const { webhookOrigins } = getRuntime().access;
  if (webhookUrl && !webhookOrigins.includes(new URL(webhookUrl).origin)) {
    throw new Refusal(
      "forbidden",
      `a project's admin may send webhooks to ${webhookOrigins.join(", ")}. An owner of the board may set any address, or add it to RACEBOARD_WEBHOOK_ORIGINS`,
    );
  }
}
