import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { fault, newSlug, runOf, send, uploadOf } from "@/test/app/uploads";
import { type Board, startBoard } from "@/test/support/board";
import {
  accessibilityFaults,
  eventually,
  hydrated,
  launchBrowser,
  openPage,
  panel,
  sidewaysOverflow,
  visit,
} from "@/test/support/browser";
import { startLoopback } from "@/test/support/loopback";
import { describeWith } from "@/test/support/needs";
import { startOpenIdProvider } from "@/test/support/openid-provider";
import { bearer, invite, newMember, PASSWORD, postForm } from "@/test/support/people";

describeWith(["Chromium"], "access in a browser", () => {
  const people: Record<string, object> = {};
  let board: Board;
  let browser: Browser;
  let provider: Awaited<ReturnType<typeof startOpenIdProvider>>;
  beforeAll(async () => {
    browser = await launchBrowser();
    // The provider has to know the board's address before the board starts.
    const placeholder = await startLoopback(() => ({ status: 503 }));
    provider = await startOpenIdProvider(placeholder.origin, people);
    placeholder.stop();
    board = await startBoard({ port: Number(new URL(placeholder.origin).port), env: provider.env });
  });
  afterAll(async () => {
    await browser?.close();
    await board?.stop();
    provider?.stop();
  });

  async function newBrowser(url: string) {
    const { page, problems } = await openPage(browser, board.url, {}, provider.issuer);
    onTestFinished(async () => {
      await page.context().close();
      expect(problems).toEqual([]);
    });
    await visit(page, url);
    return page;
  }

  async function newProject() {
    const slug = newSlug();
    return { slug, finding: (await send(board, uploadOf(slug, [runOf([fault("fill")])]))).findings[0].url };
  }

  const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
  const tabs = (page: Page) => page.getByRole("navigation", { name: "Project" }).innerText();

  async function look(page: Page) {
    await hydrated(page);
    expect([await accessibilityFaults(page), await sidewaysOverflow(page)]).toEqual([[], 0]);
  }

  async function signIn(page: Page, email: string, password = PASSWORD) {
    await page.getByLabel("E-mail address").fill(email);
    await page.getByLabel("Password").fill(password);
    await press(page, "Sign in");
  }

  async function logInAtProvider(page: Page, login: string, way = page.getByRole("link", { name: "Campus ID" })) {
    await way.click();
    await page.getByLabel("Login").fill(login);
    await page.keyboard.press("Enter");
    await page.waitForURL(`${board.url}/**`);
  }

  test("an owner invites a viewer, who reads, is made a triager, reviews under their name, and is removed", async () => {
    const { slug, finding } = await newProject();
    const owner = await newBrowser(`${board.signInUrl}&next=/p/${slug}/members`);
    await press(owner, "Make a link");
    const guest = await newBrowser(await panel(owner, "Invitations").locator("code").innerText());
    await look(guest);
    await guest.getByLabel("Your name").fill("night shift");
    await guest.getByLabel("E-mail address").fill("night@example.org");
    await guest.getByLabel("New password").fill(PASSWORD);
    await press(guest, "Create the account");
    await guest.waitForURL(`/p/${slug}/findings`);
    expect(await tabs(guest)).not.toMatch(/Import|Members|Settings/);
    expect(await guest.getByRole("checkbox").count()).toBe(0);
    await look(guest);
    await guest.getByRole("link", { name: "Changes" }).click();
    await guest.getByRole("heading", { name: "Changes to the project" }).waitFor();
    await visit(guest, `/p/${slug}/suppressions`);
    expect(await panel(guest, "New rule").count()).toBe(0);
    await look(guest);
    await visit(guest, `/p/${slug}/members`);
    await guest.getByRole("heading", { name: "Not allowed" }).waitFor();
    await visit(guest, finding);
    expect(await guest.getByRole("radio", { name: "Intended" }).isDisabled()).toBe(true);
    expect(await guest.getByRole("textbox", { name: "Comment" }).count()).toBe(0);
    await look(guest);

    await visit(owner);
    await owner.getByLabel("Role of night shift").focus();
    // Arrow keys pass through the roles, and none of those is saved.
    for (const key of ["ArrowDown", "ArrowDown", "ArrowUp"]) await owner.keyboard.press(key);
    expect((await board.api("GET", `/projects/${slug}/members`)).body.items[0].role).toBe("viewer");
    await press(owner, "Save Role of night shift");
    await eventually(async () => (await board.api("GET", `/projects/${slug}/members`)).body.items[0].role).toBe(
      "triager",
    );
    await visit(guest);
    await guest.getByRole("radio", { name: "Intended" }).click();
    await guest.getByText("Set by night shift").waitFor();
    await guest.getByRole("textbox", { name: "Comment" }).fill("By design.");
    await guest.keyboard.press("Control+Enter");
    await eventually(() => panel(guest, "Comments").innerText()).toMatch(/night shift[^]*By design/);

    const listing = await guest.context().newPage();
    await visit(listing, `/p/${slug}/findings`);
    await press(owner, "Remove night shift");
    await press(owner, "Confirm night shift");
    await owner.getByText("Nobody has joined yet").waitFor();
    await guest.getByRole("radio", { name: "Confirmed" }).click();
    await guest.getByRole("heading", { name: "You are not a member of this project" }).waitFor();
    const told = await guest.locator("main").innerText();
    await look(guest);
    await listing.getByRole("link", { name: "in fill" }).click();
    await listing.getByText("You are no longer a member of this project").waitFor();
    // Nothing tells a project or a finding that exists from one that does not.
    for (const path of [finding, "/p/no-such-project/findings/999"]) {
      expect((await visit(guest, path))?.status()).toBe(404);
      expect(await guest.locator("main").innerText()).toBe(told);
    }
    expect((await board.api("GET", `/projects/${slug}/findings`)).body.items[0].review).toBe("intended");
  });

  test("an owner sets up a project and its agent token, and resets a forgotten password", async () => {
    const owner = await newBrowser(`${board.signInUrl}&next=/admin`);
    await owner.getByLabel("Name in lower case").fill("solver");
    await owner.getByLabel("Default branch").fill("main ");
    await press(owner, "Create");
    await owner.getByLabel("Where it will be used").fill("cluster");
    expect((await board.api("GET", "/projects/solver")).body.defaultBranch).toBe("main");
    const { id, email } = await newMember(board, "solver", "admin", "day shift");
    await invite(board, "solver", "triager");
    await press(owner, "Make a token");
    const token = await panel(owner, "Agent tokens").locator("code").innerText();
    await look(owner);
    const upload = async () => (await board.api("POST", "/projects/solver/logs", "", bearer(token))).status;
    expect(await upload()).toBe(201);
    await visit(owner);
    expect(await owner.content()).not.toContain(token);
    await press(owner, "Revoke cluster");
    await press(owner, "Confirm cluster");
    await eventually(upload).toBe(401);

    const member = await newBrowser("/account");
    await signIn(member, email, "a forgotten password");
    await member.getByText("do not match").waitFor();
    await look(member);
    await visit(owner, "/admin");
    await panel(owner, "Reset a password").getByRole("combobox").selectOption(id);
    await press(owner, "Make a link");
    await visit(member, await owner.locator("code").innerText());
    await look(owner);
    await look(member);
    await member.getByLabel("New password").fill("a password to remember");
    await press(member, "Set the password");
    await member.waitForURL("/p/solver/findings");
    await visit(member, "/account");
    await member.getByLabel("Current password").fill("a password to remember");
    await member.getByLabel("New password").fill(PASSWORD);
    await press(member, "Change the password");
    await member.getByText("Your password is changed").waitFor();
    await member.getByRole("button", { name: "Signed in as" }).click();
    await look(member);
    await member.setViewportSize({ width: 390, height: 800 });
    await visit(member, "/p/solver/members");
    await look(member);
  });

  test("a reset link, clicked twice, lifts the lock that guesses made, and ends with a change of password", async () => {
    const { slug } = await newProject();
    const { id, email } = await newMember(board, slug, "viewer");
    const link = async () => (await board.api("POST", `/users/${id}/reset-link`)).body.url;
    await Promise.all(
      Array.from({ length: 10 }, () => postForm(board, "/sign-in/password", { email, password: "a guess" })),
    );
    const page = await newBrowser("/sign-in");
    await signIn(page, email);
    await page.getByText("Too many failed attempts").waitFor();
    await visit(page, await link());
    await page.getByLabel("New password").fill("a password to remember");
    await page.getByRole("button", { name: "Set the password" }).dblclick();
    await page.waitForURL(`/p/${slug}/findings`);

    await page.context().clearCookies();
    await visit(page, "/account");
    await signIn(page, email, "a password to remember");
    await page.waitForURL("/account");
    await visit(page);
    const stale = await link();
    await page.getByLabel("Current password").fill("a password to remember");
    await page.getByLabel("New password").fill(PASSWORD);
    await press(page, "Change the password");
    await page.getByText("Your password is changed").waitFor();
    await visit(page, stale);
    await page.getByRole("heading", { name: "This link is not valid" }).waitFor();
  });

  test("the only owner corrects an address, makes no owner by an arrow key, and cannot delete itself", async () => {
    const { slug } = await newProject();
    const [own, other] = [
      await newMember(board, slug, "viewer", "keeper"),
      await newMember(board, slug, "viewer", "typo"),
    ];
    await board.api("PATCH", `/users/${own.id}`, { owner: true });
    const page = await newBrowser("/admin");
    await signIn(page, own.email);
    await page.waitForURL("/admin");
    await visit(page);
    await page.getByLabel("typo on the board").press("ArrowDown");
    await panel(page, "Change an e-mail address").getByRole("combobox").selectOption(other.id);
    await page.getByLabel("New address").fill("right@example.org");
    await press(page, "Change");
    await page.getByText("typo now signs in as right@example.org").waitFor();

    await press(page, "Delete keeper");
    await press(page, "Confirm keeper");
    await page.getByRole("dialog").getByText("the only account that owns the board").waitFor();
    const { items } = (await board.api("GET", "/users")).body;
    expect(items.filter(({ owner }) => owner)).toMatchObject([{ id: own.id }]);
    expect(items.find(({ id }) => id === other.id).email).toBe("right@example.org");
  });

  test("a provider that is down is told, and then a newcomer signs in through it, with no role until invited", async () => {
    const { slug, finding } = await newProject();
    people.newcomer = { name: "new hire", email: "new@example.org", email_verified: true };
    const page = await newBrowser("/");
    provider.setDown(true);
    await page.getByRole("link", { name: "Campus ID" }).click();
    await page.getByText("Single sign-on did not work").waitFor();
    provider.setDown(false);
    await logInAtProvider(page, "newcomer");
    await page.getByRole("heading", { name: "You are in no project yet" }).waitFor();
    await look(page);
    expect((await visit(page, finding))?.status()).toBe(404);

    const again = await newBrowser((await invite(board, slug, "triager")).url);
    await logInAtProvider(again, "newcomer");
    await visit(again);
    await press(again, "Join as new hire");
    await again.waitForURL(`/p/${slug}/findings`);
    expect((await visit(page, finding))?.status()).toBe(200);
  });

  test("someone whose provider tells no e-mail address signs in, and into the same account each time", async () => {
    people.unlisted = { name: "unlisted" };
    for (const page of [await newBrowser("/"), await newBrowser("/")]) {
      await logInAtProvider(page, "unlisted");
      await page.getByRole("heading", { name: "You are in no project yet" }).waitFor();
    }
    expect((await board.api("GET", "/users")).body.items.filter(({ name }) => name === "unlisted")).toHaveLength(1);
  });

  test("an equal e-mail address, verified or not, takes no account over; its holder can connect the two", async () => {
    const { slug } = await newProject();
    const { email } = await newMember(board, slug, "admin");
    for (const email_verified of [false, true]) {
      people.namesake = { name: "namesake", email, email_verified };
      const page = await newBrowser("/");
      await logInAtProvider(page, "namesake");
      await page.getByText("An account here has that e-mail address").waitFor();
      expect((await page.request.get("/api/v1/projects")).status()).toBe(401);
    }

    people.holder = { name: "holder", email: "another@example.org" };
    const page = await newBrowser("/account");
    await signIn(page, email);
    await page.waitForURL("/account");
    await visit(page);
    await logInAtProvider(page, "holder", page.getByRole("button", { name: "Connect" }));
    await page.getByText("You can sign in with Campus ID").waitFor();
    const later = await newBrowser(`/p/${slug}/members`);
    await logInAtProvider(later, "holder");
    await later.getByRole("heading", { name: "Members" }).waitFor();
  });

  test("markup that gets into a page runs nothing, and these tests hear of it", async () => {
    const { page, problems } = await openPage(browser, board.url);
    await visit(page, "/sign-in");
    await page.evaluate(() => {
      document.body.insertAdjacentHTML("afterbegin", '<a id="planted" onclick="document.title = 1">planted</a>');
    });
    await page.locator("#planted").click();
    await eventually(() => problems.join()).toContain("violates script-src");
    expect(await page.title()).toContain("Sign in");
    await page.context().close();
  });
});
