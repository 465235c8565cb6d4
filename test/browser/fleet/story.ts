// A team's week with one project, through the agent, a forge and the browser.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { gpuNode, recording } from "@/test/agent/support/node";
import { settled } from "@/test/app/forge/support";
import { list } from "@/test/app/uploads";
import { ADMIN_TOKEN } from "@/test/support/board";
import { eventually, rowTitles, visit, type Session } from "@/test/support/browser";
import type { startForges } from "@/test/support/forges";
import { readMarkdown, sectionOf } from "@/test/support/markdown";

const SOURCE = readFileSync(recording("programs/faults.cu"), "utf8");
const CLEAN = { memcheck: "memcheck-clean", racecheck: "racecheck-global-race-missed" };
const RACE = { ...CLEAN, racecheck: "racecheck-analysis" };
const RACE_AND_OVERRUN = { ...RACE, memcheck: "memcheck-overrun" };
/** The same two bugs, two lines further down and at other PCs. */
const REBUILT = { memcheck: "memcheck-overrun-rebuilt", racecheck: "racecheck-analysis-rebuilt" };

export function story(session: Session, forges: () => Awaited<ReturnType<typeof startForges>>) {
  test("a known race, a pull request's overrun that is dismissed, a crash, a fix and a regression", async () => {
    const { board, page } = session;
    const { github } = forges();
    await board.api("POST", "/projects", { slug: "solver", repository: github.repository });
    const pull = github.openPull("");
    const node = gpuNode();
    node.write("src/faults.cu", SOURCE);

    /** Commits, and runs the job as GitHub Actions would. */
    async function push(to: "main" | "pull", replay: object, program = "true") {
      const sha = node.commit();
      if (to === "pull") pull.head = sha;
      const event = to === "pull" ? { pull_request: { number: pull.number, head: { sha, ref: "topic" } } } : {};
      const summary = node.write(`${node.tmp}/summary.md`, "");
      const job = {
        ...{ RACEBOARD_URL: board.url, RACEBOARD_TOKEN: ADMIN_TOKEN, GITHUB_ACTIONS: "true", GITHUB_SHA: sha },
        GITHUB_REPOSITORY: "acme/solver",
        GITHUB_REF: to === "pull" ? `refs/pull/${pull.number}/merge` : "refs/heads/main",
        GITHUB_EVENT_PATH: node.write(`${node.tmp}/event.json`, JSON.stringify(event)),
        GITHUB_STEP_SUMMARY: summary,
      };
      node.sanitizer({ replay });
      // It runs one test, so a dismissed fault leaves no other unchecked.
      const command = ["sh", "-c", program, "--gtest_filter=Faults.Fill"];
      const args = ["run", "--tool", "memcheck,racecheck", "--target", "faults", "--", ...command];
      const { exitCode } = await node.raceboard(args, { env: job });
      return { exitCode, summary: readFileSync(summary, "utf8") };
    }
    async function comment() {
      await settled(board, "solver");
      expect(pull.comments).toHaveLength(1);
      const [{ id, body }] = pull.comments;
      const links = (title: string) => readMarkdown(sectionOf(body, title)).links;
      return { id, links, state: github.statusesOf(pull.head).at(-1)?.state };
    }
    const findings = async () => (await list(board, "solver", "sort=id")).items;
    const line = (number: number) => `${github.blobs}/${pull.head}/src/faults.cu#L${number}`;
    async function expectRace(status: string) {
      expect((await findings())[0].status).toBe(status);
      await visit(page, race.url);
      await page
        .getByText(new RegExp(`^${status}$`, "i"))
        .first()
        .waitFor();
    }

    // The race gates once on main, and is known from then on.
    expect((await push("main", RACE)).exitCode).toBe(1);
    expect((await push("main", RACE)).exitCode).toBe(0);
    const [race] = await findings();

    // The pull request adds an overrun. That alone gates, and stands as new.
    const job = await push("pull", RACE_AND_OVERRUN);
    const [, overrun] = await findings();
    const first = await comment();
    expect(job.exitCode).toBe(1);
    expect(readMarkdown(sectionOf(job.summary, "New")).links).toEqual([overrun.url]);
    expect(first.links("New")).toEqual([overrun.url, line(13)]);
    expect(first.links("Known")).toEqual([race.url, line(44)]);
    expect(first.state).toBe("failure");
    await visit(page, /\[Open on the board\]\(<?([^)>]+)/.exec(pull.comments[0].body)[1]);
    expect(await page.getByRole("heading", { level: 1 }).innerText()).toMatch(/^1 new finding, 1 known/);
    expect(await rowTitles(page, "New findings")).toEqual([overrun.title]);
    const check = page.url();
    await visit(page, "/p/solver/runs");
    await page.locator("tbody a").first().click();
    await page.getByRole("link", { name: `#${pull.number} and its check` }).click();
    await page.waitForURL(check);
    // A second push edits that comment.
    expect((await push("pull", RACE_AND_OVERRUN)).exitCode).toBe(1);
    const second = await comment();
    expect([second.id, ...second.links("New")]).toEqual([first.id, overrun.url, line(13)]);

    // Its author follows the link, signs in on the way, and dismisses the overrun. The status turns green unasked.
    await page.context().clearCookies();
    await visit(page, second.links("New")[0]!);
    await page.getByLabel("Sign-in link or admin token").fill(board.signInUrl);
    await page.keyboard.press("Enter");
    await eventually(() => page.url()).toBe(overrun.url);
    await visit(page);
    await page.getByRole("radio", { name: "False positive" }).check();
    await eventually(() => github.statusesOf(pull.head).at(-1)?.state).toBe("success");

    // It stays dismissed through a rebuild that moves every line and PC.
    node.write("src/faults.cu", `// Two lines\n// more.\n${SOURCE}`);
    expect((await push("pull", REBUILT)).exitCode).toBe(0);
    const rebuilt = await comment();
    expect([rebuilt.id, rebuilt.state, rebuilt.links("New")]).toEqual([first.id, "success", []]);
    expect(rebuilt.links("Dismissed")).toEqual([overrun.url, line(15)]);
    expect(await findings()).toMatchObject([{ review: "unreviewed" }, { review: "false-positive" }]);

    // On main, a run that crashes fixes nothing, and a clean one fixes the race.
    expect((await push("main", CLEAN, "kill -SEGV $$")).exitCode).toBe(3);
    await expectRace("open");
    expect((await push("main", CLEAN)).exitCode).toBe(0);
    await expectRace("fixed");

    // Its return is a regression, which gates again.
    expect((await push("main", { ...CLEAN, racecheck: REBUILT.racecheck })).exitCode).toBe(1);
    await expectRace("regressed");
    expect(await findings()).toHaveLength(2);
  }, 600_000);
}
