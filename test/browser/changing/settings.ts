import { createHmac } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { newCommit, settled, until } from "@/test/app/forge/support";
import { fault, newSlug, runOf, send, uploadOf } from "@/test/app/uploads";
import { accessibilityFaults, eventually, panel, sidewaysOverflow, visit, type Session } from "@/test/support/browser";
import { type Heard, startLoopback } from "@/test/support/loopback";

const isSignedWith = (secret: string, { headers, text }: Heard) =>
  headers["x-raceboard-signature"] ===
  `sha256=${createHmac("sha256", secret).update(`${headers["x-raceboard-timestamp"]}.${text}`).digest("hex")}`;

export function settings(session: Session) {
  // Answers as Slack does.
  let hook: Awaited<ReturnType<typeof startLoopback>>;
  beforeAll(async () => void (hook = await startLoopback(() => ({ status: 200, body: "ok" }))));
  afterAll(() => hook.stop());
  const heardAt = (slug: string) => hook.heard.filter(({ url }) => url.pathname === `/${slug}`);

  async function newProject() {
    const slug = newSlug();
    await session.board.api("POST", "/projects", { slug });
    return slug;
  }

  test("a repository is checked and saved, and a missing token shows on every page", async () => {
    const { page, board } = session;
    const slug = await newProject();
    await visit(page, `/p/${slug}/settings`);
    const form = panel(page, "Pull requests");
    await form.getByLabel("Repository").fill("acme/solver");
    await page.keyboard.press("Enter");
    await form.getByText('use "github:owner/name"').waitFor();
    await form.getByLabel("Repository").fill("github:acme/solver");
    await board.api("PATCH", `/projects/${slug}`, { defaultBranch: "trunk" });
    await form.getByRole("button", { name: "Save" }).click();
    await form.getByText("RACEBOARD_GITHUB_TOKEN").waitFor();
    expect((await board.api("GET", `/projects/${slug}`)).body).toMatchObject({
      repository: "github:acme/solver",
      defaultBranch: "trunk",
    });

    await send(board, uploadOf(slug, [runOf([])], { pr: 12 }));
    await settled(board, slug);
    await visit(page, `/p/${slug}/findings`);
    await page.getByRole("link", { name: "1 undelivered" }).click();
    await eventually(() => panel(page, "Deliveries").innerText()).toMatch(/#12[^]*Failed[^]*no RACEBOARD_GITHUB_TOKEN/);
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.setViewportSize({ width: 390, height: 800 });
    expect(await sidewaysOverflow(page)).toBe(0);
  });

  test("a webhook gets a secret that is shown once, and a message that failed is retried from the page", async () => {
    const { page } = session;
    const slug = await newProject();
    await visit(page, `/p/${slug}/settings`);
    const form = panel(page, "Webhook");
    await form.getByLabel("Webhook URL").fill("  ");
    await page.keyboard.press("Enter");
    expect(await form.getByRole("button", { name: "Save" }).isDisabled()).toBe(true);
    expect(await form.innerText()).not.toContain("Saved");
    await form.getByLabel("Webhook URL").fill("");
    await form.getByLabel("Signing secret").fill("a secret for no address");
    await page.keyboard.press("Enter");
    await form.locator("input:focus:invalid").fill(`${hook.origin}/${slug}`);
    await form.getByLabel("Signing secret").fill("");
    await page.keyboard.press("Enter");
    const secret = await form.locator("code").innerText();
    await visit(page);
    expect(await page.content()).not.toMatch(new RegExp(`${secret}|${hook.origin}/${slug}`));

    hook.troubles.push({ on: /^POST/, reply: { status: 410, body: "channel_is_archived" } });
    await form.getByRole("button", { name: "Send a test" }).click();
    await page.getByText("answered 410: channel_is_archived").waitFor();
    await page.getByRole("button", { name: "Retry" }).click();
    await page.getByText("Delivered", { exact: true }).waitFor();
    expect(heardAt(slug).map((request) => isSignedWith(secret, request))).toEqual([true, true]);
    expect(new Set(heardAt(slug).map(({ headers }) => headers["x-raceboard-delivery"])).size).toBe(1);

    const host = async () => (await session.board.api("GET", `/projects/${slug}`)).body.webhookHost;
    await form.getByRole("button", { name: "Remove the webhook" }).dblclick();
    await page.getByRole("dialog").getByText("messages that still wait for it are dropped").waitFor();
    expect(await host()).not.toBeNull();
    await page.getByRole("button", { name: "Confirm" }).click();
    await eventually(host).toBeNull();
  });

  test("the webhook hears once of a finding that reaches the default branch, and again when it regresses", async () => {
    const { board } = session;
    const slug = await newProject();
    const webhookSecret = "a secret of the team's own";
    await board.api("PATCH", `/projects/${slug}`, { webhookUrl: `${hook.origin}/${slug}`, webhookSecret });
    const file = "src/<!channel> @here *a* <http://127.0.0.1|b>.cu";
    const bug = fault("k", 3, 1, {
      stacks: [{ role: "device", label: "Device", frames: [{ function: "k()", file, line: 3 }] }],
    });
    const push = (sites: (typeof bug)[], more = {}) =>
      send(board, uploadOf(slug, [runOf(sites)], { commit: newCommit(), ...more }));
    const [{ url }] = (await push([bug], { pr: 4, branch: "topic" })).findings;
    for (const sites of [[bug], [bug], [], [bug]]) await push(sites);
    await until(() => heardAt(slug).length >= 2);
    expect(await settled(board, slug)).toHaveLength(2);

    const messages = heardAt(slug).map(({ text }) => JSON.parse(text));
    expect(heardAt(slug).every((request) => isSignedWith(webhookSecret, request))).toBe(true);
    expect(messages.map(({ findings }) => findings)).toMatchObject([
      [{ change: "new", url }],
      [{ change: "regressed", url }],
    ]);
    expect(messages[1].text).toBe(`1 regressed finding in ${slug}: ${board.url}/p/${slug}/findings`);
    const blocks = JSON.stringify(messages[1].blocks);
    expect(blocks).toContain(JSON.stringify({ type: "text", text: `${file}:3`, style: { code: true } }));
    expect(blocks).not.toContain("mrkdwn");
  });

  test("the API refuses a bad setting with its cause", async () => {
    const path = `/projects/${await newProject()}`;
    for (const [change, cause] of [
      [{ webhookUrl: "ftp://127.0.0.1/a" }, "https://"],
      [{ webhookUrl: "http://user:password@127.0.0.1/a" }, "password"],
      [{ webhookSecret: "short" }, "16 characters"],
      [{ defaultBrunch: "main" }, "defaultBrunch"],
    ] as const) {
      const refusal = { status: 400, body: { error: { message: expect.stringContaining(cause) } } };
      expect(await session.board.api("PATCH", path, change)).toMatchObject(refusal);
    }
  });
}
