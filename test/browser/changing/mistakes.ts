import { expect, test } from "vitest";
import { settled } from "@/test/app/forge/support";
import { fault, list, newSlug, runOf, send, uploadOf } from "@/test/app/uploads";
import { accessibilityFaults, eventually, panel, sidewaysOverflow, visit, type Session } from "@/test/support/browser";

export function mistakes(session: Session) {
  const button = (name: string) => session.page.getByRole("button", { name });
  const settingsOf = async (slug: string) => (await session.board.api("GET", `/projects/${slug}`)).body;

  async function newProject() {
    const slug = newSlug();
    const runs = [runOf([fault("stray")], { machine: { gpu: "H100" } }), runOf([], { target: "io" })];
    return { slug, ...(await send(session.board, uploadOf(slug, runs))) };
  }

  async function look() {
    const { page } = session;
    await page.setViewportSize({ width: 390, height: 800 });
    expect([await accessibilityFaults(page), await sidewaysOverflow(page)]).toEqual([[], 0]);
  }

  test("an upload is removed from its run, and the comment on its finding stays readable", async () => {
    const { page, board } = session;
    const { slug, findings, runs } = await newProject();
    await visit(page, findings[0].url);
    await page.getByRole("textbox", { name: "Comment" }).fill("<b>Hours</b> of analysis");
    await button("Add comment").click();
    await panel(page, "Comments").getByRole("listitem").waitFor();
    await visit(page, runs[0].url);
    await page.getByRole("link", { name: "Its upload" }).click();
    expect(await panel(page, "Remove this upload").innerText()).toMatch(/2 runs and 1 finding[^]*of analysis/);
    await button("Remove this upload").click();
    await look();
    await button("Confirm").click();
    await page.getByText("removed an upload of 2 runs of solver, io on main").waitFor();
    await look();
    expect((await list(board, slug)).total).toBe(0);

    await visit(page, findings[0].url);
    await page.getByRole("link", { name: "the project’s changes" }).click();
    await page.getByText("<b>Hours</b> of analysis").waitFor();
  });

  test("a finding's sites lose the reports of a removed upload, and keep their build", async () => {
    const { page, board } = session;
    const slug = newSlug();
    const see = (count: number, buildId: string) =>
      send(board, uploadOf(slug, [runOf([fault("fill", 10, count)], { buildId })]));
    const wrong = [await see(500, "aaaa1111"), await see(9, "bbbb2222")];
    const { findings } = await see(77, "aaaa1111");
    for (const { id } of wrong) await board.api("DELETE", `/projects/${slug}/uploads/${id}`);
    await visit(page, findings[0].url);
    expect(await panel(page, "Sites").locator("tbody tr").allInnerTexts()).toEqual([
      expect.stringMatching(/aaaa1111[^]*\s77\s*$/),
    ]);
  });

  test("neither a double click nor a held key confirms, even with Confirm under the pointer", async () => {
    const { page, board } = session;
    const { slug, runs } = await newProject();
    await visit(page, `${runs[0].url}/upload`);
    await button("Remove this upload").press("Enter");
    await page.getByRole("dialog").waitFor();
    await page.keyboard.press("Enter");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await button("Remove this upload").dblclick();
    await button("Confirm").hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    expect(await button("Confirm").isEnabled()).toBe(true);
    await button("Cancel").click();
    await page.getByRole("dialog").waitFor({ state: "detached" });
    expect((await list(board, slug)).total).toBe(1);
  });

  test("a project is renamed, keeps its links, gets another default branch, and is deleted", async () => {
    const { page, board } = session;
    const { slug, findings } = await newProject();
    const renamed = `${slug}-right`;
    await visit(page, `/p/${slug}/settings`);
    const form = panel(page, "Project");
    await form.getByLabel("Default branch").fill("main ");
    expect(await form.getByRole("button", { name: "Save" }).isDisabled()).toBe(true);
    await form.getByLabel("Name").fill(renamed);
    await form.getByLabel("Default branch").fill("trunk");
    await page.keyboard.press("Enter");
    expect(await page.getByRole("dialog").innerText()).toMatch(/until you release[^]*no longer known/);
    expect((await settingsOf(slug)).slug).toBe(slug);
    await button("Confirm").click();
    await page.waitForURL(`/p/${renamed}/settings`);
    await visit(page, `${findings[0].url}?run=1`);
    expect(page.url()).toBe(`${findings[0].url.replace(slug, renamed)}?run=1`);
    await visit(page, `/p/${slug}/changes`);
    expect(await page.locator("main").innerText()).toMatch(
      /owner changed the default branch from “main” to “trunk”[^]*the name/,
    );

    await visit(page, `/p/${renamed}/settings`);
    await look();
    await button(`Delete ${renamed}`).click();
    expect(await button("Confirm").isDisabled()).toBe(true);
    await page.getByRole("dialog").getByRole("textbox").fill(renamed);
    await button("Confirm").click();
    expect(await panel(page, "Deleted projects").innerText()).toContain(`owner deleted “${renamed}”, with 2 runs`);
    expect((await board.api("GET", `/projects/${slug}`)).status).toBe(404);
  });

  test("a check is required, and a GPU retired and brought back", async () => {
    const { page, board } = session;
    const { slug } = await newProject();
    const status = async () => (await list(board, slug)).items[0].status;
    await visit(page, `/p/${slug}/settings`);
    await page.getByRole("checkbox", { name: "io under memcheck" }).check();
    await panel(page, "Required checks").getByRole("button", { name: "Save" }).click();
    await panel(page, "Required checks").getByText("Saved").waitFor();
    expect((await settingsOf(slug)).requiredChecks).toEqual([{ target: "io", tool: "memcheck", gpu: null }]);

    await page.getByRole("combobox", { name: "Target or GPU" }).selectOption({ label: "H100" });
    await button("Retire").click();
    await button("Confirm").click();
    await page.getByText("retired by owner").waitFor();
    expect(await status()).toBe("retired");
    await button("Bring back").click();
    await button("Confirm").click();
    await eventually(status).toBe("open");
  });

  test("a delivery that failed is dismissed, and the alarm goes", async () => {
    const { page, board } = session;
    const { slug } = await newProject();
    // The board has no token, so nothing is sent.
    await board.api("PATCH", `/projects/${slug}`, { repository: "github:acme/solver" });
    await send(board, uploadOf(slug, [runOf([])], { pr: 12 }));
    await settled(board, slug);
    await visit(page, `/p/${slug}/settings`);
    await button("Dismiss").click();
    await button("Confirm").click();
    await page.getByText("Dismissed by owner").waitFor();
    expect(await page.getByRole("link", { name: "undelivered" }).count()).toBe(0);
  });
}
