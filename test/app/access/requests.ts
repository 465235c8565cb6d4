// A project with one of everything, and a sound request for each route and action, so that only access can refuse it.
import { randomUUID } from "node:crypto";
import type { Board } from "@/test/support/board";
import { invite, newAgentToken, PASSWORD } from "@/test/support/people";
import { fault, newSlug, recording, runOf, send, uploadOf } from "../uploads";

/** In the title of every finding. No refusal may hold it. */
export const SECRET = "secretKernel";

const RULE = { function: "other*", reason: "known" };
const TRANSCRIPT = { target: { file: "a.cu", line: 1 }, command: ["./app"], text: "" };
const RETIRED = { kind: "target", name: "second" };
const PART = { by: "target", value: "second" };

/** `roles` is by account id, and `member` one of those that a request may change. */
export async function seedProject(board: Board, webhookUrl: string, roles: Record<string, string>, member: string) {
  const slug = newSlug();
  const api = async (method: string, path: string, body?: unknown) =>
    (await board.api(method, `/projects/${slug}${path}`, body)).body;
  const sites = ["A", "B", "C"].map((letter) => fault(SECRET + letter));
  const both = [runOf(sites), runOf(sites, { target: "second" })];
  const { id: upload, findings, runs } = await send(board, uploadOf(`${slug}-former`, both));
  await board.api("PATCH", `/projects/${slug}-former`, { slug });
  await api("POST", "/retirements", RETIRED);
  const [finding, sibling, merged] = findings.map(({ id }) => id);
  const { actionId } = await api("POST", `/findings/${sibling}/merge`, { findings: [{ id: merged }] });
  for (const [id, role] of Object.entries(roles)) await api("PUT", `/members/${id}`, { role });
  await api("PATCH", "", { webhookUrl });
  await api("POST", "/webhook/test");
  return {
    ...{
      slug,
      finding,
      sibling,
      merged,
      member,
      upload,
      formerName: `${slug}-former`,
      run: runs[0].id,
      action: actionId,
    },
    rule: (await api("POST", "/suppressions", { function: "unused*", reason: "known" })).id,
    delivery: (await api("GET", "/deliveries")).items[0].id,
    invitation: (await invite(board, slug, "viewer")).id,
    token: (await newAgentToken(board, slug)).id,
  };
}

export type Seed = Awaited<ReturnType<typeof seedProject>>;

const UPLOAD_ID = randomUUID();

/** What `[id]` stands for, by the folder above it. */
const IDS: Record<string, (seed: Seed) => string> = {
  findings: (it) => it.finding,
  runs: (it) => it.run,
  actions: (it) => it.action,
  suppressions: (it) => it.rule,
  deliveries: (it) => it.delivery,
  invitations: (it) => it.invitation,
  tokens: (it) => it.token,
  members: (it) => it.member,
  users: (it) => it.member,
  uploads: (it) => it.upload,
  names: (it) => it.formerName,
};

export function queryOf(route: string) {
  if (route.endsWith("export")) return route.endsWith("suppressions/export") ? "?format=tsan" : "?format=csv";
  return /^DELETE .*retirements$/.test(route) ? `?${new URLSearchParams(RETIRED)}` : "";
}

export function fill(path: string, seed: Seed, method = "GET") {
  return path
    .replace("uploads/[id]", method === "PUT" ? `uploads/${UPLOAD_ID}` : "$&")
    .replace("[slug]", seed.slug)
    .replace("[id]/unmerge", `${seed.merged}/unmerge`)
    .replace(/(\w+)\/\[id\]/, (_, folder) => {
      if (!IDS[folder]) throw new Error(`Say in ${import.meta.filename} what an id under ${folder}/ is`);
      return `${folder}/${IDS[folder](seed)}`;
    });
}

/** By the method and the end of the path. The others need no body. */
export function bodyOf(route: string, seed: Seed) {
  const bodies = {
    "PATCH findings": { findings: [{ id: seed.finding }], review: "intended" },
    "PATCH findings/[id]": { review: "intended" },
    "POST merge": { findings: [{ id: seed.sibling }] },
    "POST split": PART,
    "POST transcripts": TRANSCRIPT,
    "POST suppressions": RULE,
    "POST preview": RULE,
    "POST import": { text: "race:other\n" },
    "PATCH suppressions/[id]": { reason: "changed" },
    "PATCH [slug]": { defaultBranch: "trunk" },
    "POST logs": recording("memcheck-overrun.log"),
    "PUT uploads/[id]": uploadOf(seed.slug, [runOf([fault("uploaded")])], { id: UPLOAD_ID }),
    "POST retirements": RETIRED,
    "POST tokens": { name: "another" },
    "POST invitations": { role: "admin" },
    "PUT members/[id]": { role: "admin" },
    "PATCH users/[id]": { owner: false },
    "POST projects": { slug: newSlug() },
  };
  const fits = ([method, end]: string[]) => route.startsWith(`${method} `) && route.endsWith(`/${end}`);
  return Object.entries(bodies).find(([key]) => fits(key.split(" ")))?.[1];
}

export function argumentsOf(action: string, seed: Seed): unknown[] {
  const { slug, finding } = seed;
  const all = {
    editAction: [slug, [{ id: finding }], { review: "intended" }],
    mergeAction: [slug, { id: finding }, [{ id: seed.sibling }]],
    mergeWarningAction: [slug, { id: finding }, [{ id: seed.sibling }]],
    unmergeAction: [slug, seed.merged],
    splitAction: [slug, finding, { part: `${PART.by} ${PART.value}` }],
    takeBackAction: [slug, seed.action],
    commentAction: [slug, finding, "a comment"],
    saveFilterAction: [slug, { name: "open", query: "status=open" }],
    deleteFilterAction: [slug, "open"],
    addRuleAction: [slug, RULE],
    changeRuleAction: [slug, seed.rule, { reason: "changed" }],
    removeRuleAction: [slug, seed.rule],
    importRulesAction: [slug, "race:other\n"],
    saveAction: [slug, { defaultBranch: "trunk" }],
    requireChecksAction: [slug, [{ target: "solver", tool: "memcheck" }]],
    releaseNameAction: [slug, seed.formerName],
    retireAction: [slug, RETIRED],
    bringBackAction: [slug, RETIRED],
    removeUploadAction: [slug, seed.upload],
    dismissDeliveryAction: [slug, seed.delivery],
    deleteProjectAction: [slug],
    removeWebhookAction: [slug],
    testWebhookAction: [slug],
    retryAction: [slug, seed.delivery],
    setRoleAction: [slug, seed.member, "admin"],
    addMemberAction: [slug, { id: seed.member, role: "admin" }],
    removeMemberAction: [slug, seed.member],
    inviteAction: [slug, { role: "admin" }],
    revokeInvitationAction: [slug, seed.invitation],
    createAgentTokenAction: [slug, { name: "another" }],
    revokeAgentTokenAction: [slug, seed.token],
    createProjectAction: [{ slug: newSlug() }],
    setStandingAction: [seed.member, "member"],
    changeEmailAction: [{ id: seed.member, email: `${randomUUID()}@example.org` }],
    deleteUserAction: [seed.member],
    resetLinkAction: [{ id: seed.member }],
    endLinkSessionsAction: [],
    loadSamplesAction: [],
    signOutAction: [],
    renameAction: [{ name: "another name" }],
    acceptAction: ["no such token"],
    changePasswordAction: [{ currentPassword: PASSWORD, newPassword: PASSWORD }],
    connectProviderAction: [],
    createPersonalTokenAction: [{ name: "laptop" }],
    revokePersonalTokenAction: [seed.token],
  };
  if (!all[action]) throw new Error(`Give ${action} its arguments in ${import.meta.filename}`);
  return all[action];
}
