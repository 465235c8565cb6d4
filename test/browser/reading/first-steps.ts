import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import {
  accessibilityFaults,
  eventually,
  openPage,
  panel,
  rowTitles,
  visit,
  type Session,
} from "@/test/support/browser";
import { overrun, recording, siteOf, uploadRun } from "../data";

const A_FAULT = { sites: [siteOf(overrun([{ function: "secretKernel", file: "a.cu", line: 3 }]))] };

export function firstSteps(session: Session) {
  test("the empty board names the next command, and loads samples that are labelled wherever they show", async () => {
    const { page } = session;
    await visit(page, session.board.signInUrl);
    expect(await panel(page, "Run a program").innerText()).toMatch(/raceboard\S* run .*-- \.\/your-program/);
    expect(await accessibilityFaults(page)).toEqual([]);

    await page.getByRole("button", { name: "Load samples" }).click();
    await page.waitForURL("/p/samples/findings");
    for (const list of ["findings", "runs"]) {
      await visit(page, `/p/samples/${list}`);
      const rows = await page.locator("tbody tr").allInnerTexts();
      expect(rows.length).toBeGreaterThan(3);
      expect(rows.filter((row) => !row.includes("Sample"))).toEqual([]);
      await page.locator("tbody a").first().click();
      await page.waitForURL(new RegExp(`/${list}/\\d+`));
      await page.locator("main > header").getByText("Sample", { exact: true }).waitFor();
    }
  });

  test("sign in, import a log, filter, open the finding, review it, comment, reload", async () => {
    const { page } = session;
    await visit(page, session.board.signInUrl);
    await page
      .getByRole("textbox", { name: "Log" })
      .fill(`${recording("memcheck-overrun.log")}${recording("racecheck-analysis.log")}`);
    await page.getByRole("textbox", { name: "Project" }).fill("solver");
    await page.getByRole("button", { name: "Import" }).click();
    await eventually(() => panel(page, "Imported 1 run").innerText()).toContain("2 findings, 2 new");

    await page.getByRole("link", { name: "Open findings" }).click();
    await eventually(() => rowTitles(page, "Findings")).toHaveLength(2);
    await page.getByRole("button", { name: "Kind" }).click();
    await page.getByRole("checkbox", { name: "Shared-memory race" }).click();
    await eventually(() => rowTitles(page, "Findings")).toEqual(["Shared-memory race in reverse"]);
    expect(page.url()).toContain("?kind=shared-race");
    await page.keyboard.press("Escape");

    await page.getByRole("link", { name: "Shared-memory race in reverse" }).click();
    const sides = await panel(page, "The racing accesses").innerText();
    expect(sides).toMatch(/Write.*faults\.cu:44.*Read.*faults\.cu:45/s);
    expect(sides).toContain("This log came without its source");

    await page.getByRole("radio", { name: "Confirmed" }).click();
    await page.getByText("Set by owner").waitFor();
    await page.getByRole("textbox", { name: "Comment" }).fill("Needs a barrier.");
    await page.getByRole("button", { name: "Add comment" }).click();
    await panel(page, "Comments").getByRole("listitem").waitFor();

    await visit(page);
    expect(await page.getByRole("radio", { name: "Confirmed" }).isChecked()).toBe(true);
    expect(await panel(page, "Comments").getByRole("listitem").innerText()).toContain("Needs a barrier.");
    await visit(page, "/p/solver/findings?review=confirmed");
    expect(await rowTitles(page, "Findings")).toEqual(["Shared-memory race in reverse"]);
  });

  test("dropped files arrive byte for byte, a clean one asks for its tool, and one with no sanitizer output is incomplete", async () => {
    const { page } = session;
    await uploadRun(session.board, "dropped", {});
    await visit(page, "/p/dropped/import");
    const files = {
      "zipped.log.gz": [...gzipSync(recording("racecheck-analysis.log"))],
      "windows.log": [...Buffer.from(`\uFEFF${recording("memcheck-clean.log")}`, "utf16le")],
      "build.txt": [...Buffer.from("make: nothing to be done\n")],
    };
    const dataTransfer = await page.evaluateHandle((given) => {
      const transfer = new DataTransfer();
      for (const [name, bytes] of Object.entries(given)) transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    }, files);
    await page.dispatchEvent("main", "drop", { dataTransfer });
    await eventually(() => page.getByRole("button", { name: /^Remove/ }).count()).toBe(3);
    await page.getByRole("button", { name: "Import" }).click();
    await page.getByText("windows.log is clean, but does not say which tool").waitFor();
    await page.locator("select:focus").selectOption("memcheck");
    await page.getByRole("button", { name: "Import" }).click();

    await panel(page, "Imported 3 runs").waitFor();
    const [zipped, windows, build] = await page.locator("tbody tr").allInnerTexts();
    expect(zipped).toContain("1 finding");
    expect(windows).toContain("Clean");
    expect(build).toMatch(/sanitizer.*Incomplete/s);
    expect(build).not.toContain("Clean");
  });

  test("a refused import says why and keeps the log", async () => {
    const { page } = session;
    await uploadRun(session.board, "refused", {});
    await visit(page, "/p/refused/import");
    await page.getByRole("textbox", { name: "Log" }).fill("my only copy");
    await page.getByRole("textbox", { name: "Target" }).fill("x".repeat(501));
    await page.getByRole("button", { name: "Import" }).click();
    expect(await page.locator("main").getByRole("alert").innerText()).toMatch(
      /Nothing was imported\s+Target: use 500 characters at most/,
    );
    expect(await page.getByRole("textbox", { name: "Log" }).inputValue()).toBe("my only copy");
  });

  test("a review or a comment that cannot reach the board says so, and the comment is kept", async () => {
    const { page } = session;
    await visit(page, (await uploadRun(session.board, "offline", A_FAULT)).finding);
    await page.context().setOffline(true);
    await page.getByRole("radio", { name: "Intended" }).click();
    await page.getByText("The review was not saved").waitFor();
    await eventually(() => page.getByRole("radio", { name: "Unreviewed" }).isChecked()).toBe(true);

    await page.getByRole("textbox", { name: "Comment" }).fill("A long analysis.");
    await page.getByRole("button", { name: "Add comment" }).click();
    await page.getByText("The comment was not saved").waitFor();
    expect(await page.getByRole("textbox", { name: "Comment" }).inputValue()).toBe("A long analysis.");
  });

  test("every page is closed without sign-in, and signing in leads back to the page asked for", async () => {
    const { board, browser } = session;
    const { finding, run } = await uploadRun(board, "closed", A_FAULT);
    const { page } = await openPage(browser, board.url);
    for (const path of ["/", "/p/closed", "/p/closed/findings", "/p/closed/runs", "/p/closed/import", run, finding]) {
      expect(await (await page.request.get(path, { maxRedirects: 0 })).text()).not.toContain("secretKernel");
      await visit(page, path);
      expect(new URL(page.url()).pathname).toBe("/sign-in");
    }

    await page.getByLabel("Sign-in link").fill("not-a-token");
    await page.getByRole("button", { name: "Sign in" }).click();
    await page.getByText("That link or token is not valid").waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.getByLabel("Sign-in link").fill(board.signInUrl);
    await page.getByRole("button", { name: "Sign in" }).click();
    await page.waitForURL(finding);
    await page.context().close();
  });

  test("after signing out, a tab that was left open can no longer review", async () => {
    const { page, board } = session;
    await visit(page, (await uploadRun(board, "left-open", A_FAULT)).finding);
    const other = await page.context().newPage();
    await visit(other, "/");
    await other.getByRole("button", { name: "Sign out" }).click();
    await other.waitForURL("/sign-in");

    await page.getByRole("radio", { name: "Intended" }).click();
    await page.getByText("You are signed out").waitFor();
    expect((await board.api("GET", "/projects/left-open/findings")).body.items[0].review).toBe("unreviewed");
  });
}
