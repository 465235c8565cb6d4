import { expect, test } from "vitest";
import { doctorOf, FAULTY, fleetNode } from "@/test/agent/support/fleet";
import { newCommit, openPull } from "@/test/app/forge/support";
import { flaw, list, newSlug, runOf, send, uploadOf } from "@/test/app/uploads";
import { ADMIN_TOKEN } from "@/test/support/board";
import { accessibilityFaults, panel, rowTitles, sidewaysOverflow, visit, type Session } from "@/test/support/browser";
import type { startForges } from "@/test/support/forges";

export function nodes(session: Session, forges: () => Awaited<ReturnType<typeof startForges>>) {
  function agentOf(project: string) {
    const node = fleetNode();
    Object.assign(node.env, {
      RACEBOARD_URL: session.board.url,
      RACEBOARD_TOKEN: ADMIN_TOKEN,
      RACEBOARD_PROJECT: project,
    });
    return node;
  }

  test("the board lists each node once, as its newest run found it, whichever pod or agent reported", async () => {
    const { board, page } = session;
    const slug = newSlug();
    const node = agentOf(slug);
    await node.list(["true"], [], { KUBERNETES_SERVICE_HOST: "127.0.0.1", RACEBOARD_NODE: "gpu-a17" });
    const older = { machine: { host: "pod-x7k2", driver: "535.1" }, startedAt: "2020-01-01T00:00:00Z" };
    const other = { name: "<b>old</b>", gpus: ["NVIDIA A100"], agent: "0.0.1" };
    await send(board, uploadOf(slug, [runOf([])], { node: other }));
    await send(board, uploadOf(slug, [runOf([], { machine: { host: "of no node" } })]));
    await send(board, uploadOf(slug, [runOf([], older)], { node: { name: "gpu-a17", gpus: [], agent: "0.0.1" } }));
    await send(board, uploadOf(slug, [runOf([], { source: "import" })], { node: { ...other, name: "laptop" } }));

    expect((await board.api("GET", `/projects/${slug}/nodes`)).body).toMatchObject({
      total: 2,
      items: [
        { name: "gpu-a17", gpus: ["NVIDIA H100", "NVIDIA H100"], driver: "580.65", sanitizer: "2025.3.1.0" },
        other,
      ],
    });
    await visit(page, `/p/${slug}/nodes`);
    expect(await rowTitles(page, "Nodes")).toEqual(["gpu-a17", "<b>old</b>"]);
    expect(await page.getByRole("row").nth(1).innerText()).toContain("2 × NVIDIA H100");
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.setViewportSize({ width: 390, height: 800 });
    expect(await sidewaysOverflow(page)).toBe(0);
    await page.getByRole("link", { name: "gpu-a17" }).click();
    await page.getByText("GPU-000").waitFor();
  });

  test("a pull request waits for every shard of a list, the empty one too", async () => {
    const pr = await openPull(() => session.board, forges().github);
    const where = ["--pr", String(pr.pull.number), "--commit", pr.pull.head];
    await agentOf(pr.slug).list(["true"], [...where, "--shard", "1/2"]);
    expect((await pr.comment()).body).toContain("1 shard missing");
    expect((await agentOf(pr.slug).list(["true"], [...where, "--shard", "2/2"])).exitCode).toBe(0);
    expect((await pr.comment()).body).toMatch(/No new findings[^]*Checked 1 target /);
    expect(pr.status().state).toBe("success");
  });

  test("a pull request's comment is kept up again when the project returns to its repository", async () => {
    const { board, page } = session;
    const { github } = forges();
    const pr = await openPull(() => board, github);
    const [{ id }] = (await pr.push([runOf([flaw("added")])])).findings;
    const before = await pr.comment();
    await visit(page, `/p/${pr.slug}/settings`);
    const form = panel(page, "Pull requests");
    for (const [repository, state] of [
      ["github:acme/typo", "Skipped"],
      [github.repository, "Delivered"],
    ]) {
      await form.getByLabel("Repository").fill(repository);
      await page.keyboard.press("Enter");
      await panel(page, "Deliveries").getByText(state, { exact: true }).waitFor();
      await form.getByText("Saved").waitFor();
    }
    await board.api("PATCH", `/projects/${pr.slug}/findings/${id}`, { review: "intended" });
    expect(await pr.comment()).toMatchObject({ id: before.id, body: expect.stringContaining("No new findings") });
  });

  test("a target that has moved to another shard fixes its finding there", async () => {
    const slug = newSlug();
    const node = agentOf(slug);
    await node.list([`b: ${FAULTY} true`], ["--shard", "1/2", "--branch", "main", "--commit", newCommit()]);
    expect((await list(session.board, slug)).items).toMatchObject([{ status: "open" }]);
    await node.list(["a: true", "b: true"], ["--shard", "2/2", "--branch", "main", "--commit", newCommit()]);
    expect((await list(session.board, slug)).items).toMatchObject([{ status: "fixed" }]);
  });

  test("the doctor tells a good token from a bad one, and stores nothing", async () => {
    const slug = newSlug();
    const good = await doctorOf(agentOf(slug));
    expect(good).toMatchObject({ exitCode: 0, checks: { token: { status: "ok" }, clock: { status: "ok" } } });
    expect(await doctorOf(agentOf(slug), [], { RACEBOARD_TOKEN: "wrong" })).toMatchObject({
      exitCode: 3,
      failed: ["token"],
    });
    expect((await session.board.api("GET", `/projects/${slug}/nodes`)).status).toBe(404);
  });
}
