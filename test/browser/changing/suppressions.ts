import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { fault, newSlug, runOf, send, uploadOf } from "@/test/app/uploads";
import { accessibilityFaults, eventually, panel, rowTitles, visit, type Session } from "@/test/support/browser";

export function suppressions(session: Session) {
  async function downloadOf(name: string) {
    const { page } = session;
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name }).click()]);
    return text(await download.createReadStream());
  }

  test("a rule is made from a finding, widened under its preview, exported with the list, and removed", async () => {
    const { page, board } = session;
    const slug = newSlug();
    const { findings } = await send(board, uploadOf(slug, [runOf([fault("poolA"), fault("poolB"), fault("solve")])]));
    await visit(page, findings[0].url);
    await visit(page, await page.getByRole("link", { name: "Suppress with a rule" }).getAttribute("href"));
    const preview = () => page.getByRole("status", { name: "Preview" }).innerText();
    await eventually(preview).toContain("Matches 1 finding");
    await page.getByLabel("Function").fill("pool*");
    await eventually(preview).toContain("Matches 2 findings");
    await page.getByLabel("Reason").fill("<b>Vendored</b>");
    await page.getByRole("button", { name: "Add rule" }).click();
    await eventually(() => panel(page, "Rules").innerText()).toMatch(/<b>Vendored<\/b>[^]*Active/);
    expect(await accessibilityFaults(page)).toEqual([]);

    await visit(page, `/p/${slug}/findings?suppressed=no`);
    expect(await rowTitles(page, "Findings")).toEqual([expect.stringContaining("solve")]);
    await page.getByRole("button", { name: "Export" }).click();
    expect((await downloadOf("CSV")).trim().split("\n").slice(1)).toEqual([expect.stringContaining("in solve")]);
    await visit(page, findings[1].url);
    expect(await page.getByRole("main").innerText()).toContain("Suppressed: <b>Vendored</b>");
    expect(await downloadOf("Markdown report")).toContain("# Out-of-bounds global write in poolB");

    await visit(page, `/p/${slug}/suppressions`);
    await page.getByRole("button", { name: "Edit" }).click();
    await page.getByRole("button", { name: "Remove" }).click();
    await page.getByRole("button", { name: "Confirm" }).click();
    await eventually(() => panel(page, "Rules").innerText()).toContain("Nothing is suppressed");
  });

  test("an imported file shows its bad line, or its rules and what was left out", async () => {
    const { page, board } = session;
    const slug = newSlug();
    await board.api("POST", "/projects", { slug });
    await visit(page, `/p/${slug}/suppressions`);
    const choose = (content: string) =>
      page
        .getByLabel("Suppression file")
        .setInputFiles({ name: "tsan.supp", mimeType: "text/plain", buffer: Buffer.from(content) });
    await choose("race:tick\noops\n");
    await eventually(() => panel(page, "Import").innerText()).toMatch(/Nothing was imported\s+line 2/);
    await choose("race:tick\ncalled_from_lib:libtock.so\n");
    await eventually(() => panel(page, "Import").innerText()).toMatch(/Added 1 rule\s+Line 2 is left out/);
    await eventually(() => panel(page, "Rules").innerText()).toContain("1 rule, 1 unused");
    expect(await downloadOf("For ThreadSanitizer")).toContain("\nrace:tick\n");
    const saved = page.waitForEvent("download");
    await page.getByRole("link", { name: "For the repository" }).click();
    expect((await saved).suggestedFilename()).toBe("raceboard-suppressions.yaml");
  });

  test("a finding offers its script, and a run that failed with no finding its output and its transcript", async () => {
    const { page, board } = session;
    const slug = newSlug();
    const site = fault("solve", 10, 1, { accesses: [{ direction: "write", block: [1, 0, 0], thread: [5, 0, 0] }] });
    const reasons = [{ code: "program-failed", message: "The program exited with status 1." }];
    const failed = runOf([], {
      target: "scale",
      command: ["./scale"],
      reasons,
      output: { stdout: "out[1] is 37", stderr: "" },
    });
    const { findings, runs } = await send(board, uploadOf(slug, [runOf([site]), failed]));
    await visit(page, findings[0].url);
    expect(await panel(page, "Debug").textContent()).toMatch(/-line 10 .*blockIdx.x == 1 .*threadIdx.x == 5/);

    const transcript = {
      target: { file: "scale.cu", line: 9 },
      command: ["./scale"],
      text: "raceboard: the breakpoint was never hit\n",
    };
    await board.api("POST", `/projects/${slug}/runs/${runs[1].id}/transcripts`, transcript);
    await visit(page, runs[1].url);
    expect(await page.getByRole("main").innerText()).toContain("Failed, no findings");
    expect(await panel(page, "Standard output").innerText()).toContain("out[1] is 37");
    expect(await panel(page, "Debug").innerText()).toContain(`--run ${runs[1].id} -- ./scale`);
    expect(await panel(page, "Debugger transcripts").innerText()).toContain("scale.cu:9 in any thread was never hit");
    expect(await accessibilityFaults(page)).toEqual([]);
  });
}
