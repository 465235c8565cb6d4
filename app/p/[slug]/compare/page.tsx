import { GitCompareArrows } from "lucide-react";
import Form from "next/form";
import type { ReactNode } from "react";
import { plural, shortCommit } from "@/app/_components/format";
import { Pager } from "@/app/_components/list/pager";
import { type SearchParams, sliceOf } from "@/app/_components/list/params";
import { ChangeCounts, CHANGES, ComparisonTable } from "@/app/_components/overview/comparison";
import styles from "@/app/_components/overview/overview.module.css";
import { Revision } from "@/app/_components/runs/revision";
import { Button } from "@/app/_components/ui/button";
import { EmptyState } from "@/app/_components/ui/empty-state";
import { Facts } from "@/app/_components/ui/facts";
import { Input } from "@/app/_components/ui/fields";
import { Page, PageHeader, Row } from "@/app/_components/ui/layout";
import { Link } from "@/app/_components/ui/link";
import { Notice } from "@/app/_components/ui/notice";
import { Panel } from "@/app/_components/ui/panel";
import { Time } from "@/app/_components/ui/time";
import type { Project } from "@/app/_server/platform/db";
import { runPath } from "@/app/_server/platform/http/urls";
import {
  type CommitName,
  compareRuns,
  defaultSides,
  findSide,
  nameCommits,
  recentCommits,
} from "@/app/_server/domains/overview/compare";
import type { StoredRun } from "@/app/_server/domains/runs";
import { isWhole } from "@/core/evidence/run";
import { openProject, type ProjectPageProps } from "../open-project";

interface Names {
  before: string;
  after: string;
}

/** What a name stands for: its branch or pull request, commit and time, and the run itself if there is one alone. */
function Side({ slug, runs }: { slug: string; runs: StoredRun[] }): ReactNode {
  const run = runs.find(({ onDefaultBranch }) => onDefaultBranch) ?? runs[0];
  const incomplete = runs.filter((each) => !isWhole(each)).length;
  if (!run) return null;
  return (
    <Row>
      {(run.branch ?? run.pr ?? run.commit) && <Revision run={run} />}
      <p>
        {runs.length > 1 ? (
          plural(runs.length, "run")
        ) : (
          <Link href={runPath(slug, run.id)}>
            Run #{run.id} of {run.target}
          </Link>
        )}
        {incomplete > 0 && `, ${incomplete} incomplete`}, <Time value={run.startedAt} />
      </p>
    </Row>
  );
}

const labelOf = ({ branch, pr, startedAt }: CommitName): string =>
  [pr && `Pull request ${pr}`, branch, `${startedAt.toISOString().slice(0, 16).replace("T", " ")} UTC`]
    .filter(Boolean)
    .join(", ");

async function Result({
  project,
  names,
  given,
}: {
  project: Project;
  names: Names;
  given: SearchParams;
}): Promise<ReactNode> {
  const [before, after] = await Promise.all([findSide(project, names.before), findSide(project, names.after)]);
  if ("problem" in before) return <Notice tone="danger">{before.problem}</Notice>;
  if ("problem" in after) return <Notice tone="danger">{after.problem}</Notice>;
  const order = Object.keys(CHANGES);
  const findings = await compareRuns(before.runs, after.runs);
  findings.sort((a, b) => order.indexOf(a.change) - order.indexOf(b.change));
  const { skip, take } = sliceOf(given);
  return (
    <>
      <Facts
        facts={[
          ["Before", <Side key="before" slug={project.slug} runs={before.runs} />],
          ["After", <Side key="after" slug={project.slug} runs={after.runs} />],
        ]}
      />
      <ChangeCounts findings={findings} />
      <Panel title="Findings" flush>
        {findings.length > 0 ? (
          <ComparisonTable slug={project.slug} findings={findings.slice(skip, skip + take)} />
        ) : (
          <EmptyState icon={GitCompareArrows} title="Neither side has a finding">
            <p>That says nothing of runs that were incomplete.</p>
          </EmptyState>
        )}
      </Panel>
      <Pager given={{ ...given, ...names }} total={findings.length} noun="finding" />
    </>
  );
}

export default async function ComparePage({ params, searchParams }: ProjectPageProps): Promise<ReactNode> {
  const project = await openProject((await params).slug, "view");
  const given = await searchParams;
  const recent = await recentCommits(project);
  const commits = await nameCommits(project, [...recent.own, ...recent.others]);
  const sides = defaultSides(recent);
  const named = (side: keyof Names): string => [given[side] ?? shortCommit(sides[side] ?? "")].flat()[0] ?? "";
  const names = { before: named("before"), after: named("after") };
  const field = (side: keyof Names, label: string): ReactNode => (
    <Input
      label={label}
      key={names[side]}
      name={side}
      defaultValue={names[side]}
      list="commits"
      placeholder="Commit, branch or #run"
      required
    />
  );
  return (
    <Page>
      <PageHeader title="Compare">
        <p className="muted">
          Any two commits, branches or runs (as #12). A finding is new or gone only if the other side checked the whole
          of its target: every rank and shard, under the same tool, on the same kind of GPU and with no narrower filter.
        </p>
      </PageHeader>
      <Form action={`/p/${project.slug}/compare`} className={styles.sides} prefetch={false}>
        {field("before", "Before")}
        {field("after", "After")}
        <Button type="submit" variant="primary">
          Compare
        </Button>
        <datalist id="commits">
          <option value={project.defaultBranch} label="Its newest commit" />
          {commits.map((named) => (
            <option key={named.commit} value={shortCommit(named.commit)} label={labelOf(named)} />
          ))}
        </datalist>
      </Form>
      {names.before && names.after && <Result project={project} names={names} given={given} />}
    </Page>
  );
}
