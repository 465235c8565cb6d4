// The ways to a finding or a run, and back, in a wide window and on a phone.
import { beforeAll, expect, test } from "vitest";
import { fault, flaw, list, runOf, send, uploadOf } from "@/test/app/uploads";
import { eventually, rowTitles, sidewaysOverflow, visit, type Session } from "@/test/support/browser";
import { newMember } from "@/test/support/people";
import { recording, STREAM_RACE, uploadRun } from "../data";

function faultIn(kernel: string, file: string) {
  const site = fault(kernel);
  site.report.stacks[0].frames[0].file = file;
  return site;
}

export function findingThings(session: Session) {
  const link = (name: string | RegExp) => session.page.getByRole("main").getByRole("link", { name });
  const kernels = async () => (await rowTitles(session.page, "Findings")).map((title) => title.split(" ").pop());
  let ids: string[];

  beforeAll(async () => {
    const sites = [faultIn("Zeta", "a/z.cu"), faultIn("alpha", "b/M.cu"), faultIn("Mid", "c/a.cu")];
    await send(session.board, uploadOf("shelf", [runOf(sites)]));
    ids = (await list(session.board, "shelf", "sort=title")).items.map(({ id }) => id);
  });

  test("a list sorts by what it shows, finds a number, and is returned to as it was left", async () => {
    const { page } = session;
    await visit(page, "/p/shelf/findings?sort=title");
    expect(await kernels()).toEqual(["alpha", "Mid", "Zeta"]);
    await page.getByRole("button", { name: "Location" }).click();
    await eventually(kernels).toEqual(["Mid", "alpha", "Zeta"]);
    await page.getByRole("searchbox").fill(`#${ids[2]} #${ids[0]} #99999999999`);
    await eventually(kernels).toEqual(["alpha", "Zeta"]);
    await link(/Zeta/).click();
    await link(/^Findings$/).click();
    await eventually(kernels).toEqual(["alpha", "Zeta"]);

    await visit(page, "/p/shelf/runs?tool=memcheck");
    await link("solver").click();
    await link(/^Runs$/).click();
    await page.waitForURL("/p/shelf/runs?tool=memcheck");
  });

  test("a finding that was split off says for what, and a merged one's number leads to its finding", async () => {
    const { board, page } = session;
    const runs = ["mesh", "io"].map((target) => runOf([fault("shared")], { target }));
    const [{ id }] = (await send(board, uploadOf("split", runs))).findings;
    await board.api("POST", `/projects/split/findings/${id}/split`, { by: "target", value: "io" });
    await visit(page, "/p/split/findings?sort=id");
    expect(await page.locator("tbody tr").allInnerTexts()).toEqual([
      expect.not.stringContaining("Split"),
      expect.stringContaining("Split off for the target io"),
    ]);
    const [, other] = (await list(board, "split", "sort=id")).items;
    await board.api("POST", `/projects/split/findings/${id}/merge`, { findings: [{ id: other.id }] });
    expect((await list(board, "split", `q=%23${other.id}`)).items).toMatchObject([{ id }]);
    expect((await list(board, "shelf", `q=%23${id}`)).items).toEqual([]);
  });

  test("a run shows its number and leads to a comparison that names its sides", async () => {
    const { board, page } = session;
    const [first] = (await send(board, uploadOf("steps", [runOf([])], { commit: "aaaa1111" }))).runs;
    const topic = { commit: "bbbb2222", branch: "topic" };
    const [second] = (await send(board, uploadOf("steps", [runOf([flaw("comes")])], topic))).runs;
    await visit(page, "/p/steps/runs");
    await page.getByRole("row", { name: `#${second.id} solver` }).click();
    await link(`Compare with #${first.id}`).click();
    await page.getByText("1 new").waitFor();
    expect(await page.locator("dl").innerText()).toMatch(/Before\s+main\s+aaaa111.*After\s+topic\s+bbbb222/s);
    expect(await page.locator("option[value^=bbbb]").getAttribute("label")).toMatch(/^topic, 20/);
  });

  test("a refusal names a field by its label", async () => {
    const { page } = session;
    await visit(page, `/p/shelf/findings/${ids[0]}`);
    await page.getByLabel("Tracker or upstream bug").fill("http://no such place");
    await page.keyboard.press("Enter");
    await page.getByText(/Tracker or upstream bug: use an address/).waitFor();
  });

  test("at 390 px no table cuts its words, and no drawing shrinks them", async () => {
    const { board, page } = session;
    const machine = { host: "gpu-node-0417.cluster.example.org", gpu: "NVIDIA H100 80GB HBM3", driver: "580.95" };
    const race = await uploadRun(board, "phone", { ...STREAM_RACE, machine });
    for (const tool of ["memcheck", "racecheck", "initcheck"] as const) await uploadRun(board, "phone", { tool });
    const hazard = await board.api("POST", "/projects/phone/logs", recording("racecheck-hazards.log"));
    await board.api("POST", "/projects/phone/suppressions", { function: "vendored::*", reason: "Not ours" });
    await newMember(board, "phone", "triager", "A name that is longer than a phone is wide");
    await page.setViewportSize({ width: 390, height: 800 });
    const drawings = [race.finding, hazard.body.findings[0].url];
    for (const path of [
      ...drawings,
      ...["overview", "members", "nodes", "suppressions"].map((name) => `/p/phone/${name}`),
    ]) {
      await visit(page, path);
      const faults = await page.evaluate(() => {
        const cut = [...document.querySelectorAll("td, td *")].filter(
          (it) => !it.matches(".visually-hidden") && it.scrollWidth > it.clientWidth + 1,
        );
        const small = [...document.querySelectorAll<SVGTextElement>("svg text")].filter(
          (it) => it.getScreenCTM().a * parseFloat(getComputedStyle(it).fontSize) < 9,
        );
        return [...cut, ...small].map((it) => it.outerHTML.slice(0, 200));
      });
      expect([faults, await sidewaysOverflow(page)], path).toEqual([[], 0]);
      expect(await page.locator("tbody tr").count(), path).toBeGreaterThan(0);
    }
    await visit(page, race.finding);
    await page.getByRole("link", { name: "Review and comments" }).click();
    await eventually(async () => (await page.getByRole("radio", { name: "Confirmed" }).boundingBox()).y).toBeLessThan(
      800,
    );
  });
}
