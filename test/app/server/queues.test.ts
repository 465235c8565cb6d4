// Ingest runs in the test's own process, where its pool can be seen and its limits made small.
import { gzipSync } from "node:zlib";
import { Client } from "pg";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import type { Principal } from "@/app/_server/domains/auth/principal";
import type { Database } from "@/app/_server/platform/db/database";
import { openPostgres } from "@/app/_server/platform/db/postgres";
import { storeUpload } from "@/app/_server/domains/ingest";
import { logOptionsSchema } from "@/app/_server/domains/ingest/log-upload";
import { prepareUpload } from "@/app/_server/domains/ingest/prepare";
import { IN_HAND, receiveLog, receiveUpload } from "@/app/_server/domains/ingest/receive";
import { requireProject } from "@/app/_server/domains/projects";
import { act } from "@/app/_server/domains/review/changes";
import { type Runtime, setRuntime } from "@/app/_server/platform/runtime";
import { ROOT, startBoard } from "../../support/board";
import { describeWith } from "../../support/needs";
import { type Postgres, query, startPostgres } from "../../support/postgres";
import { fault, newSlug, recording, runOf, uploadOf } from "../uploads";

const store = (slug: string) => storeUpload(prepareUpload(uploadOf(slug, [runOf([fault("fill")])])));
const requestOf = (body: unknown, headers = {}) =>
  new Request("http://board.invalid", { method: "POST", body, headers, duplex: "half" } as RequestInit);
const postLog = (project: string, body: unknown = recording("memcheck-overrun.log")) =>
  receiveLog(requestOf(body), logOptionsSchema.parse({ project }));

describeWith(["PostgreSQL"], "uploads that must wait", () => {
  let postgres: Postgres;
  let url: string;
  let database: Database;
  beforeAll(async () => {
    postgres = await startPostgres();
    url = await postgres.createDatabase();
    await (await startBoard({ env: { DATABASE_URL: url } })).stop();
    database = await openPostgres(url);
    setRuntime({ pool: database.pool, root: ROOT, forges: {} } as Runtime);
  });
  afterAll(async () => {
    await database?.close();
    await postgres?.stop();
  });

  /** New projects that another board is writing to, until `release`. */
  async function heldProjects(count: number) {
    const slugs = Array.from({ length: count }, newSlug);
    for (const slug of slugs) await store(slug);
    const other = new Client(url);
    await other.connect();
    onTestFinished(() => other.end());
    await other.query("BEGIN");
    await other.query("SELECT FROM projects WHERE slug = ANY($1) FOR UPDATE", [slugs]);
    return { slugs, release: () => other.query("COMMIT") };
  }
  const untilBlocked = (sessions: number) =>
    expect
      .poll(() => query(url, "SELECT FROM pg_locks WHERE NOT granted"), { timeout: 60_000, interval: 100 })
      .toHaveLength(sessions);
  const busyConnections = () => database.pool.totalCount - database.pool.idleCount;

  it("take one connection for their project, reviews included, and other projects go on", async () => {
    const { slugs, release } = await heldProjects(1);
    const project = await requireProject(slugs[0]);
    const review = () => act(project, {} as Principal, async () => {});
    const waiting = Array.from({ length: 12 }, () => [store(project.slug), review()]).flat();
    await untilBlocked(1);
    expect((await store(newSlug())).findings).toHaveLength(1);
    expect(busyConnections()).toBe(1);
    await release();
    await Promise.all(waiting);
    expect((await store(project.slug)).findings).toMatchObject([{ isNew: false }]);
  });

  it("leave half of the connections to pages, however many projects they are for", async () => {
    const { slugs, release } = await heldProjects(12);
    const waiting = slugs.map(store);
    await untilBlocked(5);
    expect(await requireProject(slugs[0])).toMatchObject({ slug: slugs[0] });
    expect(busyConnections()).toBe(5);
    await release();
    expect(await Promise.all(waiting)).toHaveLength(12);
  });

  it("count by their unpacked size, as logs do, and one that is alone is taken whatever its size", async () => {
    const limits = { ...IN_HAND };
    onTestFinished(() => void Object.assign(IN_HAND, limits));
    IN_HAND.bytes = 100_000;
    const put = (project: string, bytes: number) => {
      const upload = uploadOf(project, [runOf([fault("fill", 1, 1, { raw: "x".repeat(bytes) })])]);
      const request = requestOf(gzipSync(JSON.stringify(upload)), { "content-encoding": "gzip" });
      return receiveUpload(request, { slug: project, id: upload.id });
    };
    const { slugs, release } = await heldProjects(1);
    const waiting = put(slugs[0], 60_000);
    await untilBlocked(1);
    await expect(put(newSlug(), 60_000)).rejects.toMatchObject({ status: 429 });
    expect((await postLog(newSlug())).findings).toHaveLength(1);
    IN_HAND.bytes = 60_000;
    await expect(postLog(newSlug())).rejects.toMatchObject({ status: 429 });
    await release();
    await waiting;
    expect((await put(newSlug(), 200_000)).findings).toHaveLength(1);
  });

  it("are told to come back if they are logs and open pipes hold every thread", async () => {
    const slug = newSlug();
    const pipes = Array.from({ length: 8 }, () => new TransformStream());
    const piped = pipes.map(({ readable }) => postLog(slug, readable));
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    const ninth = postLog(slug);
    vi.advanceTimersByTime(30_000);
    vi.useRealTimers();
    await expect(ninth).rejects.toMatchObject({ status: 429, retryAfterSeconds: 30 });

    const tenth = postLog(slug);
    for (const { writable } of pipes) {
      const writer = writable.getWriter();
      void writer.write(recording("memcheck-overrun.log"));
      void writer.close();
    }
    for (const { findings } of await Promise.all([...piped, tenth])) expect(findings).toHaveLength(1);
  });
});
