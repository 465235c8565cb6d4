import { expect, test } from "vitest";
import { fault, list, runOf, send, uploadOf } from "@/test/app/uploads";
import {
  accessibilityFaults,
  eventually,
  panel,
  rowTitles,
  sidewaysOverflow,
  visit,
  type Session,
} from "@/test/support/browser";

export function review(session: Session) {
  const seed = async (slug: string, names: string[]) =>
    (await send(session.board, uploadOf(slug, [runOf(names.map((name) => fault(name)))]))).findings;
  const reviews = async (slug: string) =>
    (await list(session.board, slug, "sort=id")).items.map(({ review }) => review);
  const press = async (keys: string) => {
    for (const key of keys) await session.page.keyboard.press(key);
  };

  test("the list is triaged by keyboard, in bulk, with an undo", async () => {
    const { page } = session;
    await seed("keys", ["a", "b", "c"]);
    await visit(page, "/p/keys/findings?review=unreviewed&sort=id");
    await press("?");
    await page.getByRole("dialog").waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.getByRole("button", { name: "Close" }).click();

    await press("j2");
    await eventually(() => rowTitles(page, "Findings")).toHaveLength(2);
    await eventually(() => page.locator("a:focus").allInnerTexts()).toEqual([expect.stringMatching(/ b$/)]);
    await press("xjx");
    await page.getByRole("combobox", { name: "Review" }).selectOption("Intended");
    await page.getByRole("textbox", { name: "Reason" }).fill("Probes 1 and 2");
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.getByRole("button", { name: "Apply" }).click();
    await page.getByText("No finding matches").waitFor();
    expect(await reviews("keys")).toEqual(["confirmed", "intended", "intended"]);
    await page.getByRole("button", { name: "Undo" }).click();
    await eventually(() => reviews("keys")).toEqual(["confirmed", "unreviewed", "unreviewed"]);
  });

  test("a finding is reviewed under one's name, and an edit over someone else's is stopped with its text kept", async () => {
    const { page, board } = session;
    const [first, second] = await seed("two", ["a", "b"]);
    await visit(page, "/p/two/findings?sort=id");
    await page.getByRole("button", { name: "Signed in as" }).click();
    await page.getByRole("textbox", { name: "Your name" }).fill("night shift");
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: "night shift" }).waitFor();
    await visit(page, first.url);
    await page.getByRole("radio", { name: "Intended" }).click();
    await press("2a");
    await eventually(() => panel(page, "History").innerText()).toMatch(
      /night shift assigned to night shift.*confirmed.*intended/s,
    );

    await page.getByRole("textbox", { name: "Reason" }).fill("My analysis");
    await board.api("PATCH", `/projects/two/findings/${first.id}`, { reason: "Theirs" });
    await page.getByRole("button", { name: "Save" }).click();
    await page.getByText(`admin changed finding #${first.id}`).waitFor();
    await panel(page, "History").getByText("Theirs").waitFor();
    expect(await page.getByRole("textbox", { name: "Reason" }).inputValue()).toBe("My analysis");
    await page.getByRole("button", { name: "Save" }).click();
    await panel(page, "History").getByText("My analysis").waitFor();

    await press("j");
    await page.waitForURL(second.url);
  });

  test("a merged finding's link leads to the one that it joined, until it is unmerged", async () => {
    const { page } = session;
    const [kept, joined] = await seed("merged", ["a", "b"]);
    await visit(page, kept.url);
    await page.getByRole("textbox", { name: "Merge a duplicate" }).fill(joined.url);
    await page.getByRole("button", { name: "Merge", exact: true }).click();
    await page.getByRole("button", { name: "Unmerge" }).waitFor();
    await visit(page, joined.url);
    expect(page.url()).toBe(kept.url);
    await page.getByRole("button", { name: "Unmerge" }).click();
    await page.getByText("a finding of its own again").waitFor();
    await visit(page, joined.url);
    expect(page.url()).toBe(joined.url);
  });

  test("a finding's page says what is missing for a fix and where it shows, and splits a target off", async () => {
    const { page, board } = session;
    const on = (toolkit: string) => ({ machine: { gpu: "H100", toolkit }, buildId: "9f3c21aa77e0" });
    await send(board, uploadOf("flaky", [runOf([], on("12.2"))], { commit: "good" }));
    const runs = [runOf([fault("a")], on("12.2")), runOf([], on("13.0")), runOf([fault("a")], { target: "mesher" })];
    const [{ url }] = (await send(board, uploadOf("flaky", runs, { commit: "bad" }))).findings;
    await visit(page, url);
    expect(await panel(page, "Status").innerText()).toMatch(
      /good commit\s+good.*bad commit\s+bad.*6 more clean runs.*flaky/s,
    );
    expect(await panel(page, "GPUs and toolkits").innerText()).toMatch(
      /H100\s+Seen in 1 of 1\s+Not seen in 1 run\s+Never run/,
    );
    expect(await panel(page, "Sites").innerText()).toContain("bad build id 9f3c21aa");
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.setViewportSize({ width: 375, height: 700 });
    expect(await sidewaysOverflow(page)).toBe(0);

    await page.getByRole("combobox", { name: "Split off" }).selectOption("target mesher");
    await page.getByRole("button", { name: "Split" }).click();
    await panel(page, "History").getByText("split this off").waitFor();
    expect(await panel(page, "Status").innerText()).toContain("1 more clean run on main");
  });

  test("a filter is saved for everyone, opened and deleted", async () => {
    const { page } = session;
    await seed("saved", ["gather", "scatter"]);
    await visit(page, "/p/saved/findings?q=gather");
    await page.getByRole("button", { name: "Saved filters" }).click();
    await page.getByRole("textbox", { name: "Save this view as" }).fill("Gathers");
    await page.keyboard.press("Enter");
    await page.getByRole("link", { name: "Gathers" }).waitFor();
    await visit(page, "/p/saved/findings");
    await page.getByRole("button", { name: "Saved filters" }).click();
    await page.getByRole("link", { name: "Gathers" }).click();
    await eventually(() => rowTitles(page, "Findings")).toHaveLength(1);
    await page.getByRole("button", { name: "Gathers" }).click();
    await page.getByRole("button", { name: "Delete Gathers" }).dblclick();
    await page.getByRole("dialog", { name: "Delete Gathers?" }).waitFor();
    await page.getByRole("button", { name: "Confirm Gathers" }).click();
    await page.getByRole("button", { name: "Saved filters" }).waitFor();
  });
}
