import { beforeAll, expect, test } from "vitest";
import { eventually, panel, rowTitles, visit, type Session } from "@/test/support/browser";
import { overrun, siteOf, STREAM_RACE, uploadRun } from "../data";

const FINDINGS = "/p/many/findings";
const titleOf = (number: number) => `Out-of-bounds global write in kernel${number}`;
const CRASHED = [{ code: "crashed" as const, message: "the program died of SIGSEGV" }];

export function lists(session: Session) {
  beforeAll(async () => {
    // kernel101 has 101 reports, and so on to kernel220.
    const sites = Array.from({ length: 120 }, (_, index) => index + 101).map((number) =>
      siteOf(overrun([{ function: `kernel${number}`, file: `file${number}.cu`, line: 7 }]), number),
    );
    await uploadRun(session.board, "many", { target: "cut", sites, reasons: CRASHED });
    await uploadRun(session.board, "many", { target: "crashed", reasons: CRASHED });
    await uploadRun(session.board, "many", { target: "fine" });
  });

  test("sorting and paging cover all findings, and the back button undoes each step", async () => {
    const { page } = session;
    const first = async () => (await rowTitles(page, "Findings"))[0];
    await visit(page, `${FINDINGS}?sort=title`);
    await page.getByRole("button", { name: "Reports" }).click();
    await eventually(first).toBe(titleOf(220));
    await page.getByRole("link", { name: "Next" }).click();
    await eventually(first).toBe(titleOf(170));
    expect(await page.getByRole("status").innerText()).toBe("51–100 of 120 findings");
    await page.getByRole("button", { name: "Reports" }).click();
    await eventually(first).toBe(titleOf(101));

    await page.goBack();
    await eventually(first).toBe(titleOf(170));
    expect(await page.getByRole("columnheader", { name: "Reports" }).getAttribute("aria-sort")).toBe("descending");
  });

  test("a search reaches other pages, and its box follows the back button", async () => {
    const { page } = session;
    const box = page.getByRole("searchbox");
    await visit(page, `${FINDINGS}?page=2`);
    await box.pressSequentially("write FILE207", { delay: 20 });
    await eventually(() => rowTitles(page, "Findings")).toEqual([titleOf(207)]);
    expect(await box.inputValue()).toBe("write FILE207");

    await box.fill("nothing like it");
    await page.getByText("No finding matches").waitFor();
    await page.getByRole("button", { name: "Clear filters" }).click();
    await eventually(() => rowTitles(page, "Findings")).toHaveLength(50);
    await page.goBack();
    await eventually(() => box.inputValue()).toBe("nothing like it");
  });

  test("a mangled link keeps what it can, and a page past the end leads to the last", async () => {
    const { page } = session;
    await visit(page, `${FINDINGS}?status=bogus,open&sort=nope&page=-1&limit=x&cursor=y&kind=&q=kernel150`);
    expect(await rowTitles(page, "Findings")).toEqual([titleOf(150)]);
    await visit(page, `${FINDINGS}?page=99999999999`);
    expect(await page.getByRole("status").innerText()).toBe("101–120 of 120 findings");
    for (const path of [`${FINDINGS}?q=%00&target=%00`, "/p/many/runs?branch=%00&outcome=x"]) {
      expect((await visit(page, path))?.status()).toBe(200);
    }
  });

  test("what does not exist, or is another project's, is not found", async () => {
    const { finding, run } = await uploadRun(session.board, "other", STREAM_RACE);
    const foreign = [finding, run].map((path) => path.replace("other", "many"));
    for (const path of ["/nowhere", "/p/none/findings", `${FINDINGS}/99999999999`, "/p/many/runs/x", ...foreign]) {
      expect((await visit(session.page, path))?.status(), path).toBe(404);
      await session.page.getByRole("heading", { name: "Not found" }).waitFor();
    }
  });

  test("an incomplete run never looks clean, and one with findings shows both", async () => {
    const { page } = session;
    await visit(page, "/p/many/runs");
    const [fine, crashed, cut] = await page.locator("tbody tr").allInnerTexts();
    expect(fine).toContain("Clean");
    expect(crashed).toMatch(/The program died of SIGSEGV\..*Incomplete/s);
    expect(cut).toMatch(/120 findings\s+Incomplete/);
    expect(crashed + cut).not.toContain("Clean");

    await visit(page, "/p/many/runs?outcome=incomplete");
    expect(await rowTitles(page, "Runs")).toEqual(["crashed", "cut"]);
    await page.getByRole("link", { name: "cut" }).click();
    await page.getByText("Incomplete: there may be more than it found").waitFor();
    expect(await rowTitles(page, "Findings of this run")).toHaveLength(50);
  });

  test("no findings after an incomplete run is not called clean", async () => {
    await uploadRun(session.board, "doubtful", { reasons: CRASHED });
    await visit(session.page, "/p/doubtful/findings");
    expect(await session.page.locator("main").innerText()).toContain("Some runs were incomplete");
  });

  test("a run's page has its machine, command, notes and counters", async () => {
    const { page } = session;
    await visit(page, (await uploadRun(session.board, "told", STREAM_RACE)).run);
    expect(await panel(page, "Machine").innerText()).toMatch(/node-7.*NVIDIA H100.*580\.95/s);
    expect(await panel(page, "Details").innerText()).toMatch(/\.\/halo --size '64 x 64'.*1\.8 s.*Code 66/s);
    expect(await panel(page, "Counters").innerText()).toMatch(/^Counters\s+launches\s+12,000$/);
    expect(await panel(page, "Notes").innerText()).toContain("One call was not understood.");
  });
}
