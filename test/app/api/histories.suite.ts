// Histories of test/core/evidence's team, played on a real board. It works a step at a time and in SQL, and must tell
// on every page what the model says when it is asked anew.
import { expect, test } from "vitest";
import { turnsOf } from "@/core/evidence/judge";
import { isOpen } from "@/core/schema/vocabulary";
import { ModelBoard } from "../../core/evidence/model-board";
import { type Event, Team } from "../../core/evidence/team";
import type { Bug } from "../../core/evidence/team-code";
import { ADMIN_TOKEN } from "../../support/board";
import { junitCases } from "../../support/exports";
import { pageOf, tableRows } from "../../support/stored";
import { settled } from "../forge/support";
import { addressOf, list, send } from "../uploads";
import { board, cookie, forges } from "./board";

const HISTORIES = 12;
/** A forge takes one write a second. */
const WITH_A_FORGE = 4;
const CHANGES = {
  added: "New",
  gone: "Gone",
  kept: "In both",
  "unchecked-before": "Not checked before",
  "unchecked-after": "Not checked after",
};
const STATES = { passed: "success", failed: "failure", incomplete: "error", waiting: "pending" };

class Played {
  private readonly model: ModelBoard;
  private readonly slug: string;
  private readonly ids = new Map<Bug, string>();
  private readonly dismissed = new Set<Bug>();
  private readonly pulls: { number: number; head: string }[];

  constructor(private readonly team: Team) {
    this.model = new ModelBoard(team.bugs);
    this.slug = `team-${team.seed}`;
    this.pulls = team.pulls.map(({ head }) => forges.github.openPull(`${head.commit}`));
  }

  private async call(method: string, path: string, body?: unknown) {
    const answer = await board.api(method, `/projects/${this.slug}${path}`, body);
    expect(answer.status, JSON.stringify(answer.body)).toBeLessThan(300);
    return answer.body;
  }

  private rows = async (path: string) => tableRows(await pageOf(board, `/p/${this.slug}/${path}`, cookie));
  private bugIn = (title: string) => this.team.bugs.find(({ name }) => title.includes(name))!;

  async run(hasForge: boolean) {
    const { events, main } = this.team;
    await board.api("POST", "/projects", { slug: this.slug, repository: hasForge ? forges.github.repository : null });
    const ending = events.findIndex((one) => one.type === "upload" && one.sent.processes[0].job.code === main.at(-1));
    for (const event of events.slice(0, ending)) await this.take(event);
    await this.expectFindings();
    await this.expectPages();
    if (hasForge) await this.expectStatuses();
    for (const event of events.slice(ending)) await this.take(event);
    await this.expectFindings();
    // Each change of the default branch derives everything anew.
    for (const defaultBranch of ["topic", "main"]) await this.call("PATCH", "", { defaultBranch });
    await this.expectFindings();
  }

  private async take(event: Event) {
    const expected = this.model.take(event.type === "review" ? { ...event, at: Date.now() } : event);
    if (event.type === "review") {
      if (event.review === "intended") this.dismissed.add(event.bug);
      return this.call("PATCH", `/findings/${this.ids.get(event.bug)}`, { review: event.review });
    }
    if (event.type === "merge") {
      const findings = [{ id: this.ids.get(event.bug) }];
      return this.call("POST", `/findings/${this.ids.get(event.into)}/merge`, { findings });
    }
    const { upload } = event.sent;
    if (event.type === "removal") return board.api("DELETE", addressOf(upload));
    const { findings, earlier = [] } = await send(board, {
      ...upload,
      pr: upload.pr && this.pulls[upload.pr - 1].number,
    });
    for (const { id, title } of findings) this.ids.set(this.model.rootOf(this.bugIn(title)), id);
    const gating = [...findings, ...earlier].flatMap(({ id, gates }) => (gates ? id : []));
    expect(gating.sort(), `what gates ${upload.id}`).toEqual(expected!.gating.map((bug) => this.ids.get(bug)).sort());
  }

  private async expectFindings() {
    const bugs = this.model.seenBy(this.model.rows);
    const { items } = await list(board, this.slug);
    const statuses = bugs.map((bug) => [this.ids.get(bug), this.model.judge(bug).status]);
    expect(items.map(({ id, status }) => [id, status]).sort()).toEqual(statuses.sort());
    for (const bug of bugs) {
      const history = (await this.call("GET", `/findings/${this.ids.get(bug)}/history`)).items.toReversed();
      const turns = turnsOf(this.model.judge(bug).spans).map(({ type }) => type);
      expect(
        history.map(({ type }) => type).filter((type) => turns.includes(type) || /fixed|regressed/.test(type)),
      ).toEqual(turns.slice(1));
    }
  }

  private async expectPages() {
    const { model, team } = this;
    const open = model.seenBy(model.rows).filter((bug) => isOpen(model.judge(bug).status));
    const overview = await pageOf(board, `/p/${this.slug}/overview`, cookie);
    const onMain = open.filter((bug) => model.judge(bug).onDefaultBranch);
    expect(overview.replace(/<script.*?<\/script>|<[^>]*>/gs, "")).toMatch(
      new RegExp(`ones fixed\\s*${onMain.length} open`),
    );

    const cells = Object.fromEntries(
      tableRows(overview).map(([target, cell]) => [target, cell.replace(/,.*?(?=Incomplete|$)|Last whole.*/g, "")]),
    );
    for (const target of new Set(team.bugs.map((bug) => bug.target))) {
      const { extent, findings = 0 } = model.coverage(target) ?? {};
      const found = findings > 0 && `${findings} finding${findings > 1 ? "s" : ""}`;
      const clean = { whole: "Clean", filtered: "Clean with a filter", partial: "" };
      expect(cells[target]).toBe(extent && `${found || clean[extent]}${extent === "partial" ? "Incomplete" : ""}`);
    }

    const [before, after] = team.main
      .filter(({ commit }) => model.at(commit).some(({ place }) => place === "default"))
      .slice(-2);
    if (after) {
      const shown = (await this.rows("compare")).map(([title, change]) => [
        model.rootOf(this.bugIn(title)).name,
        change,
      ]);
      const changes = model.compare(before.commit, after.commit).map(({ bug, change }) => [bug.name, CHANGES[change]]);
      expect(shown.sort()).toEqual(changes.sort());
    }

    const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
    const junit = await (
      await fetch(`${board.url}/api/v1/projects/${this.slug}/export?format=junit`, { headers })
    ).text();
    const failures = junitCases(junit).filter(({ result }) => result === "failure");
    expect(failures).toHaveLength(open.filter((bug) => !this.dismissed.has(bug)).length);
  }

  private async expectStatuses() {
    await settled(board, this.slug);
    this.team.pulls.forEach(({ head }, index) => {
      if (!this.model.at(head.commit).some(({ pr }) => pr === index + 1)) return;
      const status = forges.github
        .statusesOf(head.commit!)
        .findLast(({ context }) => context === `raceboard/${this.slug}`);
      expect(status?.state, `pull request ${index + 1}`).toBe(STATES[this.model.pullRequest(index + 1, head.commit)]);
    });
  }
}

test.concurrent.each(Array.from({ length: HISTORIES }, (_, seed) => seed))(
  "receipts, statuses, events, the overview, Compare, the export and pull requests agree in history %i",
  (seed) => new Played(new Team(seed, 20)).run(seed % (HISTORIES / WITH_A_FORGE) === 0),
);
