// What a quick hand, a slow line or a colleague can do to a person's input.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { fault, list, newSlug, runOf, send, uploadOf } from "@/test/app/uploads";
import { eventually, panel, rowTitles, visit, type Session } from "@/test/support/browser";
import { invite, PASSWORD } from "@/test/support/people";

export function surprises(session: Session, unavailable: () => string) {
  const field = (name: string) => session.page.getByRole("textbox", { name });
  const button = (name: string) => session.page.getByRole("button", { name, exact: true });

  async function seed(names = ["a", "b", "c", "d"]) {
    const slug = newSlug();
    const { findings } = await send(session.board, uploadOf(slug, [runOf(names.map((name) => fault(name)))]));
    const items = async () => (await list(session.board, slug, "sort=id")).items;
    return {
      ...{ slug, findings, items },
      reviews: async () => (await items()).map(({ review }) => review),
      api: (method: string, path: string, body?: unknown) =>
        session.board.api(method, `/projects/${slug}${path}`, body),
    };
  }

  const open = (url: string) => visit(session.page, url);

  /** Types with no request answered before the last key, so that it tests the same on a machine of any speed. */
  async function typeAhead(keys: string, first?: () => Promise<void>) {
    let typing;
    await session.page.route("**", async (route) => {
      await typing;
      await route.continue().catch(() => {});
    });
    const type = async () => {
      await first?.();
      for (const key of keys.match(/<\w+>|./g)) await session.page.keyboard.press(key.replace(/^<|>$/g, ""));
    };
    await (typing = type());
  }

  test("keys typed ahead of a slow line review the findings that they were meant for, and none past the end", async () => {
    const { slug, findings, reviews } = await seed(["a", "b", "c"]);
    await open(`/p/${slug}/findings?sort=id`);
    await open(findings[0].url);
    await typeAhead("2j3j4jj5");
    await session.page.waitForURL(`/p/${slug}/findings?sort=id`);
    await eventually(reviews).toEqual(["confirmed", "false-positive", "intended"]);
    // Each undo is one step, so this shows that the review of the third was the last.
    await button("Undo").click();
    await eventually(reviews).toEqual(["confirmed", "false-positive", "unreviewed"]);
  });

  test.each(["j2j3j4", "j234"])(
    "in a list that drops what is reviewed, %s reviews three rows in turn",
    async (keys) => {
      const { slug, reviews } = await seed();
      await open(`/p/${slug}/findings?review=unreviewed&sort=id`);
      await typeAhead(keys);
      await eventually(() => rowTitles(session.page, "Findings")).toHaveLength(1);
      expect(await reviews()).toEqual(["confirmed", "false-positive", "intended", "unreviewed"]);
    },
  );

  test("a comment typed ahead is text, not keys, whether a step or the list's Enter opens its finding", async () => {
    const { slug, findings, reviews } = await seed(["a", "b"]);
    await open(`/p/${slug}/findings?sort=id`);
    await typeAhead("j<Enter>csame as #4<Backspace>3<Escape>2jcsee #5");

    await session.page.waitForURL(findings[1].url);
    await eventually(() => field("Comment").inputValue()).toBe("see #5");
    await eventually(reviews).toEqual(["confirmed", "unreviewed"]);
    await open(findings[0].url);
    await eventually(() => field("Comment").inputValue()).toBe("same as #3");
  });

  test("keys typed ahead of a new order or a search act on the list that comes, and Escape keeps the search", async () => {
    const { slug, reviews } = await seed(["first", "second", "third"]);
    await open(`/p/${slug}/findings?sort=id`);
    await typeAhead("j2", () => button("Id").click());
    await eventually(reviews).toEqual(["unreviewed", "unreviewed", "confirmed"]);
    await session.page.getByRole("row", { name: "Confirmed" }).waitFor();

    await typeAhead("/second<Escape>j4");
    await eventually(reviews).toEqual(["unreviewed", "intended", "confirmed"]);
    expect(await session.page.getByRole("searchbox").inputValue()).toBe("second");
  });

  test("a key that reviews the selection saves the reason typed for it, and a refusal leaves the undo", async () => {
    const { page } = session;
    const { slug, items, reviews } = await seed(["a", "b"]);
    await open(`/p/${slug}/findings?sort=id`);
    await page.keyboard.type("jxjx");
    await field("Reason").fill("Both are probes");
    await page.keyboard.press("Escape");
    await page.keyboard.press("4");
    await eventually(items).toMatchObject(Array(2).fill({ review: "intended", reason: "Both are probes" }));

    await page.locator("tbody a").first().click();
    await field("Tracker").fill("no address");
    await page.keyboard.press("Enter");
    await page.getByText("The review was not saved").waitFor();
    await button("Undo").click();
    await eventually(reviews).toEqual(["unreviewed", "unreviewed"]);
  });

  test("a reason outlasts other reviews, and the undo a key that changes nothing and a step to the next", async () => {
    const { page } = session;
    const { slug, findings, items, api } = await seed(["a", "b"]);
    await api("PATCH", `/findings/${findings[0].id}`, { reason: "Hours of work" });
    await open(`/p/${slug}/findings?sort=id`);
    await open(findings[0].url);
    await page.getByRole("radio", { name: "Confirmed" }).click();
    await page.keyboard.press("ArrowDown");
    await page.keyboard.type("3j");
    await page.waitForURL(findings[1].url);
    await eventually(async () => (await items())[0]).toMatchObject({
      review: "false-positive",
      reason: "Hours of work",
    });
    await page.keyboard.press("z");
    await eventually(async () => (await items())[0]).toMatchObject({ review: "confirmed", reason: "Hours of work" });
  });

  test("unsaved text is told of and kept: after a step away, a merge, and a change of name", async () => {
    const { page } = session;
    const { slug, findings, items, api } = await seed(["a", "b"]);
    const [own, other] = findings;
    await open(`/p/${slug}/findings?sort=id`);
    await open(own.url);
    await field("Reason").fill("Half a thought");
    await page.keyboard.press("Escape");
    await page.keyboard.press("j");
    await page
      .getByText("Your text is not saved yet")
      .getByRole("link", { name: `#${own.id}` })
      .click();
    await page.waitForURL(own.url);
    await eventually(() => field("Reason").inputValue()).toBe("Half a thought");

    await api("POST", `/findings/${other.id}/merge`, { findings: [{ id: own.id }] });
    await button("Save").click();
    await page.waitForURL(other.url);
    await page.getByText("The review was not saved").waitFor();
    await button("Save").click();
    await eventually(items).toMatchObject([{ id: other.id, reason: "Half a thought" }]);

    await field("Comment").fill("A long analysis");
    await page.getByRole("banner").getByText("owner").click();
    await field("Your name").fill("analyst");
    await page.keyboard.press("Enter");
    await page.getByRole("banner").getByText("analyst").waitFor();
    expect(await field("Comment").inputValue()).toBe("A long analysis");
  });

  test("a form keeps its text when the session has ended, and is saved after signing in beside it", async () => {
    const { page, board } = session;
    const { slug, items } = await seed(["a"]);
    await open(`/p/${slug}/suppressions`);
    await field("Function").fill("a");
    await field("Reason").fill("A long story");
    await page.context().clearCookies();
    await button("Add rule").click();
    const [tab] = await Promise.all([page.waitForEvent("popup"), page.getByRole("link", { name: "Sign in" }).click()]);
    await tab.getByLabel("Sign-in link").fill(board.signInUrl);
    await tab.keyboard.press("Enter");
    await tab.waitForURL((url) => !url.pathname.startsWith("/sign-in"), { waitUntil: "commit" });
    await button("Add rule").click();
    await panel(page, "Rules").getByText("A long story").waitFor();
    expect(await items()).toMatchObject([{ suppressed: true }]);
  });

  test("a comment, and settings on a page that refreshes itself, outlast the end of the session", async () => {
    const { page } = session;
    const { slug, findings, api } = await seed(["a"]);
    // The message stays pending, so the settings keep asking after it.
    await api("PATCH", "", { webhookUrl: unavailable() });
    await api("POST", "/webhook/test");
    await open(findings[0].url);
    await field("Comment").fill("A long analysis");
    const settings = await page.context().newPage();
    await visit(settings, `/p/${slug}/settings`);
    await settings.getByLabel("Repository").fill("github:acme/half");
    await page.context().clearCookies();
    await button("Add comment").click();
    await page.getByText("You are signed out").waitFor();
    expect(await field("Comment").inputValue()).toBe("A long analysis");
    const refused = () => settings.waitForResponse((it) => it.url().endsWith("/activity") && it.status() === 401);
    await refused().then(refused);
    expect(await settings.getByLabel("Repository").inputValue()).toBe("github:acme/half");
    await api("PATCH", "", { webhookUrl: null });
  });

  test("two rules are edited at once, and each keeps its text when a row above it goes", async () => {
    const { page } = session;
    const { slug, api } = await seed(["a"]);
    for (const name of ["first", "second", "third"])
      await api("POST", "/suppressions", { function: name, reason: name });
    await open(`/p/${slug}/suppressions`);
    const rows = panel(page, "Rules").locator("tbody tr");
    for (const index of [0, 1]) {
      await rows.nth(index).getByRole("button", { name: "Edit" }).click();
      await rows.nth(index).getByLabel("Reason").fill(`Text ${index}`);
    }
    expect(await rows.first().getByLabel("Reason").inputValue()).toBe("Text 0");
    const kept = await rows.nth(1).getByLabel("Function").inputValue();
    await rows.first().getByRole("button", { name: "Remove" }).click();
    await page.getByRole("button", { name: "Confirm" }).click();
    await eventually(() => rows.count()).toBe(2);
    await button("Save").click();
    const reasonOf = async () =>
      (await api("GET", "/suppressions")).body.items.find((it) => it.function === kept).reason;
    await eventually(reasonOf).toBe("Text 1");
  });

  test("keys typed ahead wait for a merge, and hide no refusal", async () => {
    const { slug, findings, reviews, api } = await seed();
    const [, , third, fourth] = findings;
    // A list that is told of no change still holds the version from before the colleague's.
    await session.page.route("**/activity", (route) => route.abort());
    await open(`/p/${slug}/findings?sort=id`);
    await api("PATCH", `/findings/${fourth.id}`, { review: "confirmed" });
    await session.page.keyboard.type("jjjj4k5");
    await session.page.getByText(`#${third.id}: marked as upstream`).waitFor();
    expect(await session.page.getByText(`#${fourth.id}: The review was not saved`).isVisible()).toBe(true);
    await typeAhead("kxkxmj3");
    await eventually(reviews).toEqual(["unreviewed", "false-positive", "confirmed"]);
  });

  test("merging a confirmed bug into a dismissed finding asks first, and keeps its reason in view", async () => {
    const { page } = session;
    const { findings, items, api } = await seed(["a", "b"]);
    await api("PATCH", `/findings/${findings[0].id}`, { review: "intended" });
    await api("PATCH", `/findings/${findings[1].id}`, { review: "confirmed", reason: "Off by one" });
    await open(findings[0].url);
    await field("Merge a duplicate").fill(`${findings[1].url}#aside`);
    await button("Merge").click();
    expect(await page.getByRole("dialog").innerText()).toContain(`#${findings[1].id} is a confirmed bug`);
    await button("Cancel").click();
    expect(await items()).toHaveLength(2);
    await button("Merge").click();
    await page.getByRole("button", { name: "Confirm" }).click();
    await panel(page, "Merge and split").getByText("Confirmed · Off by one").waitFor();
    expect(await items()).toHaveLength(1);
  });

  test("a rule that matches a part of a merged finding says so, and can be widened", async () => {
    const { page } = session;
    const { slug, findings, items, api } = await seed(["poolA", "poolB"]);
    await api("POST", `/findings/${findings[0].id}/merge`, { findings: [{ id: findings[1].id }] });
    await open(`/p/${slug}/suppressions?finding=${findings[0].id}`);
    await field("Reason").fill("Vendored");
    await button("Add rule").click();
    await page.getByText("suppresses 0 findings").waitFor();
    await open(`/p/${slug}/suppressions`);
    await panel(page, "Rules").getByText("only a part of 1 merged finding, which is not suppressed").waitFor();
    await button("Edit").click();
    await panel(page, "Rules").getByLabel("Function").fill("pool* ");
    await button("Save").click();
    await eventually(items).toMatchObject([{ suppressed: true }]);
  });

  test("a stream's work is not drawn as host code, nor an atomic read told as an update", async () => {
    const { page, board } = session;
    const log = readFileSync(join(import.meta.dirname, "../../fixtures/field-logs/tsan-cusan.log"), "utf8");
    const { body } = await board.api("POST", `/projects/${newSlug()}/logs`, log.replace("Read of", "Atomic read of"));
    await open(body.findings[0].url);
    expect(await panel(page, "Timeline").textContent()).toMatch(/by work on this stream.*Atomic access by host code/);
    expect(await page.locator("main > header").innerText()).toContain("atomically accessed");
  });

  test("the second click of a double click does not unmerge the row that moves under it", async () => {
    const { page } = session;
    const { findings, items, api } = await seed(["a", "b", "c"]);
    const [kept, first, second] = findings;
    await api("POST", `/findings/${kept.id}/merge`, { findings: [{ id: first.id }, { id: second.id }] });
    await open(kept.url);
    await button(`Unmerge #${first.id}`).click();
    await button(`Unmerge #${first.id}`).waitFor({ state: "detached" });
    await button(`Unmerge #${second.id}`).hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    // Changes are saved in turn, so an unmerge would be done before this review is.
    await page.getByRole("radio", { name: "Confirmed" }).click();
    await page.getByText("Set by owner").waitFor();
    expect(await items()).toHaveLength(2);
  });

  test("the second click of a double click on a row does not review the finding that it opens", async () => {
    const { page } = session;
    const { slug, findings, items } = await seed(["a"]);
    await open(`/p/${slug}/findings`);
    await page.locator("tbody a").click();
    await page.waitForURL(findings[0].url);
    await panel(page, "Review").getByText("False positive").hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });

    await page.keyboard.press("a");
    await eventually(items).toMatchObject([{ assignee: "owner", review: "unreviewed" }]);
  });

  test("a branch or a commit with a stray space is the same one", async () => {
    const slug = newSlug();
    const { findings } = await send(
      session.board,
      uploadOf(slug, [runOf([fault("a")])], { branch: "main ", commit: "c1\r" }),
    );
    await open(findings[0].url);
    expect(await panel(session.page, "Status").innerText()).toContain("1 more clean run on main");
    await open(`/p/${slug}/compare?before=c1&after=main`);
    await session.page.getByText("1 in both").waitFor();
  });

  test("a double click makes an account once, and lets its holder in", async () => {
    const { page, board } = session;
    const { slug } = await seed();
    await page.context().clearCookies();
    await open((await invite(board, slug, "viewer")).url);
    await page.locator('[name="name"]').fill("newcomer");
    await page.getByLabel("E-mail address").fill("newcomer@example.org");
    await page.getByLabel("New password").fill(PASSWORD);
    let posts = 0;
    await page.route("**/invitation/accept", async (route) => {
      posts++;
      await sleep(500);
      await route.continue();
    });
    await button("Create the account").evaluate((it) => {
      it.click();
      setTimeout(() => it.click(), 100);
    });
    await page.waitForURL(`/p/${slug}/findings`);
    expect(posts).toBe(1);
  });
}
