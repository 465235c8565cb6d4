// The image's last stage, filled from this checkout's build and started as docker-compose.yml would start it.
// `npm run test:image` also follows the first stage, which installs and builds from nothing.
import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { execa } from "execa";
import { escapeLiteral } from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { cookieFrom, ROOT } from "../support/board";
import { describeWith } from "../support/needs";
import { query, startPostgres } from "../support/postgres";
import { commandOf, makeContext, readStages, runStage, type Stage } from "./dockerfile";

const PASSWORD = "p@ss:w/or#d?%20 $x&'\"";
const { board, db } = parse(readFileSync(join(ROOT, "docker-compose.yml"), "utf8"), { merge: true }).services;

test("the compose file has no password of its own, and keeps the database to itself and on a volume", () => {
  for (const password of [board.environment.PGPASSWORD, db.environment.POSTGRES_PASSWORD]) {
    expect(password).toMatch(/^\$\{POSTGRES_PASSWORD:\?[^}]+\}$/);
  }
  expect([db.ports, db.user, db.volumes]).toEqual([undefined, "postgres", ["database:/var/lib/postgresql/data"]]);
});

/** Only root can become the image's user. Anyone else is no root already. */
function userOf({ settings }: Stage) {
  const [uid, gid] = settings.USER.split(":").map(Number);
  expect(uid).toBeGreaterThan(0);
  return process.getuid?.() === 0 ? { uid, gid } : {};
}

async function buildImage(scratch: string) {
  const [first, last] = readStages();
  let inStage = (path: string) => join(ROOT, relative("/src", path));
  if (process.env.RACEBOARD_TEST_BUILD_IMAGE) {
    const context = await makeContext(join(scratch, "context"));
    const { root } = await runStage(first, join(scratch, "build"), (path) => join(context, path));
    inStage = (path) => join(root, path);
  }
  const image = await runStage(last, join(scratch, "image"), inStage);
  // A Node with libraries beside it cannot be moved, and one in root's home cannot be reached where it is.
  const { failed } = await execa(process.execPath, ["--version"], { ...userOf(image), cwd: "/", reject: false });
  await execa("cp", [failed ? "-p" : "-s", process.execPath, join(image.root, "usr/local/bin/node")]);
  await execa("find", [image.root, "-type", "d", "-exec", "chmod", "555", "{}", "+"]);
  return image;
}

/** The compose file's database and user, who needs the password and is no superuser. Returns the board's variables. */
async function startDatabase() {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const admin = await postgres.createDatabase();
  const { POSTGRES_USER: user, POSTGRES_DB: name } = db.environment;
  await query(admin, `CREATE ROLE ${user} LOGIN PASSWORD ${escapeLiteral(PASSWORD)}`);
  await query(admin, `CREATE DATABASE ${name} OWNER ${user}`);
  const [{ hba_file: rules }] = await query(admin, "SHOW hba_file");
  writeFileSync(rules, `local all postgres trust\nlocal all all scram-sha-256\n`);
  await query(admin, "SELECT pg_reload_conf()");
  const { host, hostname } = new URL(admin);
  chmodSync(decodeURIComponent(hostname), 0o711);
  const DATABASE_URL = board.environment.DATABASE_URL.replace("db:5432", host);
  await vi.waitFor(() => expect(query(DATABASE_URL, "SELECT")).rejects.toThrow(/password/), 60_000);
  return { postgres, env: { ...board.environment, DATABASE_URL, PGPASSWORD: PASSWORD } };
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return `${port}`;
}

describeWith(["PostgreSQL"], "the image", () => {
  test("serves and backs up as its user, with nothing to write to, and its health check tells the truth", async () => {
    const scratch = mkdtempSync(join(tmpdir(), "raceboard-image-"));
    onTestFinished(async () => {
      await execa("find", [scratch, "-type", "d", "-exec", "chmod", "u+w", "{}", "+"]);
      await execa("rm", ["-rf", scratch]);
    });
    chmodSync(scratch, 0o755);
    const image = await buildImage(scratch);
    const { root, workdir, settings } = image;
    const [{ postgres, env }, port] = [await startDatabase(), await freePort()];
    const inContainer = (command: string[], options = {}) => {
      const [file, ...args] = command.map((word) =>
        word.replace(settings.EXPOSE, port).replace("0.0.0.0", "127.0.0.1"),
      );
      return execa(file, args, {
        ...userOf(image),
        env: { ...env, PATH: join(root, "usr/local/bin"), HOME: root, XDG_STATE_HOME: root, TMPDIR: root },
        ...{ cwd: workdir, extendEnv: false, reject: false, ...options },
      });
    };
    const health = async () => (await inContainer(commandOf(settings.HEALTHCHECK))).exitCode;

    expect(await health()).toBe(1);
    const server = inContainer([...commandOf(settings.ENTRYPOINT), ...commandOf(settings.CMD)], { all: true });
    onTestFinished(() => void server.kill("SIGKILL"));
    let output = "";
    server.all.on("data", (chunk) => (output += chunk));
    await vi.waitFor(() => expect(output).toMatch(/Sign in: \S+\n/), { timeout: 600_000 });
    expect(await health()).toBe(0);

    const link = /Sign in: (\S+)/.exec(output)![1];
    const cookie = await cookieFrom(link);
    const get = (path: string, init = {}) => fetch(new URL(path, link), { headers: { cookie }, ...init });
    const body = readFileSync(join(workdir, "samples/logs/memcheck-overrun.log"));
    expect((await get("/api/v1/projects/demo/logs", { method: "POST", body })).status).toBe(201);
    const page = await (await get("/p/demo/findings/1")).text();
    expect(page).toContain("Out-of-bounds");
    for (const path of [/href="([^"]+\.css[^"]*)"/.exec(page)![1], "/icon.svg"])
      expect((await get(path)).status).toBe(200);

    const saved = await inContainer(["raceboard", "backup", "-"], { encoding: "buffer", stripFinalNewline: false });
    await postgres.halt();
    expect(await health().finally(postgres.resume)).toBe(1);
    server.kill("SIGTERM");
    expect((await server).exitCode).toBe(0);
    expect(output).not.toMatch(/EACCES.*\.next|p@ss/);

    const admin = env.DATABASE_URL.replace("//raceboard@", "//postgres@");
    await query(admin, "DROP SCHEMA public CASCADE; CREATE SCHEMA public AUTHORIZATION raceboard");
    const restored = await inContainer(["raceboard", "restore", "-"], { input: saved.stdout });
    expect(restored.exitCode, restored.stderr).toBe(0);
    expect(await query(admin, "SELECT slug FROM projects")).toEqual([{ slug: "demo" }]);
  }, 3_600_000);
});
