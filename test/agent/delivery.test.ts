import { cpSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { acknowledge, faultyBoard, refuse } from "./support/faulty-board";
import { gpuNode, recording } from "./support/node";

const IMPORT_RACE = ["import", recording("racecheck-analysis.log")];
const IMPORT_CLEAN = ["import", "--tool", "memcheck", recording("memcheck-clean.log")];

describe("import", () => {
  test("makes one upload with a run for each file, and --tool names only a log that does not name itself", async () => {
    const node = gpuNode();
    const { exitCode } = await node.raceboard([...IMPORT_RACE, recording("memcheck-clean.log"), "--tool", "initcheck"]);
    expect(exitCode).toBe(1);
    expect(node.uploads()).toMatchObject([
      {
        runs: [
          { tool: "racecheck", target: "racecheck-analysis" },
          { tool: "initcheck", logName: "memcheck-clean.log" },
        ],
      },
    ]);
  });

  test("keeps apart the logs of one name in two folders", async () => {
    const node = gpuNode();
    const log = readFileSync(recording("memcheck-clean.log"), "utf8");
    const [, absolute] = ["fft", "blas", "."].map((folder) => node.write(`${folder}/memcheck.log`, log));
    await node.raceboard(["import", "fft/memcheck.log", absolute, "./memcheck.log"]);
    expect(node.lastUpload().runs.map(({ target, formerTarget }) => [target, formerTarget])).toEqual([
      ["fft/memcheck", "memcheck"],
      ["blas/memcheck", "memcheck"],
      ["memcheck", undefined],
    ]);
  });

  test("asks for the tool of a clean log that names none, and gives no two pipes one name", async () => {
    const node = gpuNode();
    const { stderr } = await node.raceboard([...IMPORT_RACE, recording("memcheck-clean.log")]);
    expect(stderr).toMatch(/memcheck-clean.log .* --tool/);
    for (const input of ["one", "two"]) await node.raceboard(["import", "-"], { input });
    expect(new Set(node.uploads().map(({ runs }) => runs[0].target)).size).toBe(3);
  });

  test("exits 3 when one file is incomplete and nothing gates", async () => {
    const node = gpuNode();
    expect((await node.raceboard(IMPORT_CLEAN)).exitCode).toBe(0);
    expect((await node.raceboard([...IMPORT_CLEAN, recording("memcheck-segv.log")])).exitCode).toBe(3);
  });
});

describe("an upload", () => {
  test("is on disk before it is sent, and leaves on its receipt", async () => {
    const node = gpuNode();
    let waiting: string[] = [];
    const board = await faultyBoard((response, upload) => {
      waiting = node.spooled();
      acknowledge(response, upload);
    });
    await node.raceboard(IMPORT_CLEAN, { env: { ...board.env, RACEBOARD_URL: `${board.url}/boards/gpu/` } });
    const [{ request, upload }] = board.requests;
    expect(request).toMatchObject({
      method: "PUT",
      url: `/boards/gpu/api/v1/projects/solver/uploads/${upload.id}`,
      headers: { authorization: "Bearer agent-token", "content-encoding": "gzip" },
    });
    expect(waiting).toEqual([expect.stringContaining(upload.id)]);
    expect(node.spooled()).toEqual([]);
  });

  test("is tried again under one id after a dropped connection, a 502 and a Retry-After", async () => {
    const node = gpuNode();
    const later = refuse(429, "slow down", { "retry-after": "2" });
    const board = await faultyBoard((response) => response.destroy(), refuse(502, "no upstream"), later, acknowledge);
    await node.raceboard(IMPORT_CLEAN, { env: board.env });
    expect(new Set(board.requests.map(({ upload }) => upload.id)).size).toBe(1);
    expect(board.requests[3].at - board.requests[2].at).toBeGreaterThanOrEqual(1990);
    expect(node.spooled()).toEqual([]);
  });

  test.each([
    ["a refusal", refuse(401, "That token is revoked."), "That token is revoked."],
    ["a proxy's sign-in page", (response) => response.end("<html>Sign in</html>"), "no receipt"],
    ["another upload's receipt", (response, upload) => acknowledge(response, { ...upload, id: "other" }), "no receipt"],
    ["a redirect", (response) => response.writeHead(307, { location: "/elsewhere" }).end(), "redirect to /elsewhere"],
    ["a Retry-After of an hour", refuse(503, "maintenance", { "retry-after": "3600" }), "maintenance"],
    ["silence", () => undefined, "no answer within 5 s"],
  ])("stays in the spool after %s, and its findings still fail the job", async (_, answer, cause) => {
    const node = gpuNode();
    const board = await faultyBoard(answer);
    const { exitCode, stderr } = await node.raceboard([...IMPORT_RACE, "--upload-timeout", "5"], { env: board.env });
    expect(exitCode).toBe(1);
    expect(stderr).toContain(cause);
    expect(board.requests).toHaveLength(1);
    expect(statSync(join(node.spool, node.spooled()[0])).mode & 0o777).toBe(0o600);
  });

  test("that is refused fails a clean job, but for a fork's pull request, which has no token", async () => {
    const node = gpuNode();
    const board = await faultyBoard(refuse(401, "no"));
    const codeOf = async (RACEBOARD_TOKEN: string, ...flags: string[]) =>
      (await node.raceboard([...IMPORT_CLEAN, ...flags], { env: { ...board.env, RACEBOARD_TOKEN } })).exitCode;
    expect([await codeOf("revoked", "--pr", "1"), await codeOf(""), await codeOf("", "--pr", "1")]).toEqual([3, 3, 0]);
    expect(node.spooled()).toHaveLength(3);
  });

  test("that is refused is an error in the job's report and summary too", async () => {
    const node = gpuNode();
    const board = await faultyBoard(refuse(401, "That token is revoked."), acknowledge);
    const told = async (name: string) => {
      await node.raceboard([...IMPORT_CLEAN, "--export", `junit=${name}.xml`, "--summary", `${name}.md`], {
        env: board.env,
      });
      return ["xml", "md"].map((ending) => readFileSync(join(node.cwd, `${name}.${ending}`), "utf8"));
    };
    expect(await told("refused")).toEqual([
      expect.stringMatching(/<error message="[^"]*That token is revoked/),
      expect.stringMatching(/Raceboard: Incomplete, not uploaded[^]*That token is revoked/),
    ]);
    expect(await told("sent")).toEqual([
      expect.not.stringContaining("<error"),
      expect.stringContaining("No new findings"),
    ]);
  });

  test("is sent though the spool cannot be written, and is no success if that fails too", async () => {
    const node = gpuNode();
    const args = [...IMPORT_CLEAN, "--spool", join(node.write("a-file", ""), "spool")];
    const board = await faultyBoard(acknowledge, refuse(403, "no"));
    const sent = await node.raceboard(args, { env: board.env });
    expect(sent).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("cannot write to the spool") });
    const lost = await node.raceboard(args, { env: board.env });
    expect(lost).toMatchObject({ exitCode: 3, stderr: expect.stringContaining("not stored anywhere") });
  });

  test("carries the local board's token to the local board alone", async () => {
    const node = gpuNode();
    const [local, other] = [await faultyBoard(acknowledge), await faultyBoard(acknowledge)];
    const announcement = JSON.stringify({ url: local.url, token: "local-token", pid: process.pid });
    node.write(join(node.spool, "../board.json"), announcement);
    await node.raceboard(IMPORT_CLEAN);
    await node.raceboard(IMPORT_CLEAN, { env: { RACEBOARD_URL: other.url } });
    expect(local.requests[0].request.headers.authorization).toBe("Bearer local-token");
    expect(other.requests[0].request.headers.authorization).toBeUndefined();
  });
});

describe("raceboard upload", () => {
  async function offlineNode() {
    const node = gpuNode();
    for (const commit of ["first", "second", "third"]) await node.raceboard([...IMPORT_RACE, "--commit", commit]);
    return node;
  }

  test("drains a copied spool oldest first, going on past a damaged file and a refused one", async () => {
    const offline = await offlineNode();
    const node = gpuNode();
    const copy = join(node.cwd, "copies/gpu-7");
    cpSync(offline.spool, copy, { recursive: true });
    const [first, second] = offline.spooled();
    node.write(join(copy, "0-cut.json.gz"), readFileSync(join(copy, first)).subarray(0, 50));
    const board = await faultyBoard(acknowledge, refuse(413, "too large"), acknowledge);
    const { exitCode, stderr } = await node.raceboard(["upload", "copies"], { env: board.env });
    expect(exitCode).toBe(3);
    expect(stderr).toMatch(/0-cut.json.gz[^]*too large/);
    expect(board.requests.map(({ upload }) => upload.commit)).toEqual(["first", "second", "third"]);
    expect(node.spooled(copy)).toEqual(["0-cut.json.gz", second]);
    expect((await node.raceboard(["upload", join(copy, second)], { env: board.env })).exitCode).toBe(0);
  });

  test("is safe run twice at once", async () => {
    const node = await offlineNode();
    const board = await faultyBoard(acknowledge);
    const both = await Promise.all([1, 2].map(() => node.raceboard(["upload"], { env: board.env })));
    expect(both.map(({ exitCode }) => exitCode)).toEqual([0, 0]);
    expect(new Set(board.requests.map(({ upload }) => upload.id)).size).toBe(3);
    expect(node.spooled()).toEqual([]);
  });

  test("stops at a board that cannot be reached, and keeps everything", async () => {
    const node = await offlineNode();
    const board = await faultyBoard((response) => response.destroy());
    const { exitCode, stdout } = await node.raceboard(["upload", "--upload-timeout", "2"], { env: board.env });
    expect({ exitCode, stdout }).toEqual({ exitCode: 3, stdout: "Uploaded 0 results; 3 not uploaded, and kept." });
    expect(board.requests.every(({ upload }) => upload.commit === "first")).toBe(true);
    expect(node.spooled()).toHaveLength(3);
  });
});
