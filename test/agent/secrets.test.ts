import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Secrets } from "@/agent/shared/secrets/secrets";
import { FAULTY, fleetNode } from "./support/fleet";
import { recording } from "./support/node";

const VALUE = "q7Zk2Lm9Xw4Rt8Bn";
const DASHED = "-q7Zk2Lm9_Xw4Rt8Bn-Yc3Vd";
const HUB_TOKEN = `hf_${"aBcD".repeat(9)}`;

const masked = (words: string[], env = {}) => new Secrets(words, env).inWords(words);

describe("in a command line", () => {
  test.each([
    ["--hf-token @", VALUE],
    ["--api-key=@", "plain"],
    ["--password @", "hunter2"],
    ["--password @", "$ecret1"],
    ["-password @", "p&ss;w(rd)"],
    ["--dbPassword=@", "two words"],
    ["env WANDB_API_KEY=@ ./train", "0123abcd"],
    ["env PGPASSWORD=@ ./load", "a&b"],
    ["env DEPLOY_KEY=@ ./load", "not-random"],
    ["trainer.logger.token=@", "abcdefgh"],
    ["--key @", VALUE],
    ["--token @", DASHED],
    ["--client-secret @", `-${DASHED}=`],
    ["--bearer @ --secrets @ --api-keys=@ --pw @", VALUE],
    ["--pass @ --db-pw=@", "Hunter2!"],
    ["--db postgres://ci:@@db.example/results", "p4ss"],
    ["https://@@git.example/data.git", VALUE],
    ["https://data.example/set?part=1&X-Amz-Signature=@&v=2", VALUE],
    ["--user ci:@", "hunter2"],
    ["--auth ci:@", "hunter2"],
    ["curl -u ci:@ data.example", "hunter2"],
    ["env SECRET_KEY_BASE=@ ./load", VALUE],
    ["env GH_TOKEN_READ=@ API_KEY_2=@ HUB_CREDS=@ ./load", VALUE],
    ["--odbc Server=db;UID=ci;PWD=@;Encrypt=yes", "hunter2"],
    ["--model big @", HUB_TOKEN],
    ["--model big @", `npm_${VALUE}${VALUE}`],
    ["--model big @", `sk-${"0a".repeat(16)}`],
    ["--user=ci:@", "hunter2"],
    ["curl -uci:@ data.example", "hunter2"],
    ["/usr/bin/mysql -u ci -p@ results", "hunter2"],
    ["docker login -u ci -p @ registry.example", "hunter2"],
    ["redis-cli -a @ ping", "hunter2"],
    ["wandb login @", "0a".repeat(20)],
    ["./tests -u ci -p @", "Hunter2!"],
    ["--dsn ci:@@tcp(db:3306)/results", "hunter2"],
    ["--queue nats://@@queue.example", VALUE],
    ["s3://reader:@@bucket/set", `${VALUE}/${VALUE}+abcdef`],
  ])("%s loses %s", (line, secret) => {
    const filled = (value: string) => line.split(" ").map((word) => word.replace("@", () => value));
    expect(masked(filled(secret))).toEqual(filled("***"));
  });

  test.each([
    `TOKEN=@ ./tests --size 3`,
    `./fetch --password '@' && ./tests`,
    `curl -sS -u ci:@ data.example && ./tests`,
    `Authorization: Bearer @`,
    `{"user": "ci", "api_key": "@"}`,
  ])("one argument that reads %s loses only its value", (text) => {
    expect(masked(["sh", "-c", text.replace("@", VALUE)])[2]).toBe(text.replace("@", "***"));
  });

  test.each([
    `Authorization: ApiKey @`,
    `PRIVATE-TOKEN: @`,
    `{"hub": {"token":   "@"}}`,
    `./tests --config "{\\"password\\": \\"@\\"}"`,
    `./fetch --user ci:@ && ./tests`,
    `mysql -u ci -p@ results < setup.sql; ./tests -p fp16`,
    `sshpass -p '@' scp data.example:set . && ./tests`,
  ])("one argument that reads %s loses even a value that is made of words", (text) => {
    expect(masked(["sh", "-c", text.replace("@", "open-sesame")])[2]).toBe(text.replace("@", "***"));
  });

  test("a header loses its cookies", () => {
    expect(masked(["-H", "Cookie: id=7; session=sesame"])).toEqual(["-H", "Cookie: ***"]);
  });

  test("nine in ten generated words are hidden with no name or prefix, and each keeps its target apart", () => {
    const words = Array.from({ length: 1000 }, (_, n) =>
      createHash("sha256").update(`${n}`).digest("base64url").slice(0, 40),
    );
    const told = words.map((word) => masked(["./tests", word])[1]);
    expect(told.filter((word) => /^\*{3}[0-9a-f]{6}$/.test(word)).length).toBeGreaterThan(900);
    expect(new Set(told).size).toBe(words.length);
  });

  test("a script loses a token that starts with a dash, and keeps a flag", () => {
    const script = (token: string) => `./fetch --secret --verbose --token ${token} && ./tests`;
    expect(masked(["sh", "-c", script(DASHED)])[2]).toBe(script("***"));
  });

  test.each([
    "--max-tokens 128 --tokenizer gpt2-large --eos-token </s> --pad-token padding --token 50256 --ms-per-token 12.5",
    "--sort-key timestamp_ns --key uint64 --keys 1048576 --cache-key layer12 --pass forward --auth none",
    "--token-file /run/secrets/hub --password-file pw.txt --credentials service.json --private-key ./id_test",
    "--use-auth-token dataset --no-password results --secret --verbose",
    "--password --enable-fp16x2-accumulation --secret --gtest_filter=Sm90Gemm.F16 --pass fwd2 --pw 3x3",
    "--gtest_filter=Token.Parse:Secret*:Password/0.Hash -k test_password tests/test_token.py::test_api_key",
    "--commit 9fceb02d0ae598e95dc970b74767f19372d61af8 --seed 0xDEADBEEF12345678 hf_model sk-learn-regression-suite-2024",
    "https://data.example:8443/a@v2?size=3 git@git.example:team/x.git ssh://git@git.example/x --user 1000:1000",
    `env SECRET_NAME=${VALUE} TOKEN_BUDGET=4096 PWD=/Work python -u suite:main`,
    "pytest -p no:cacheprovider -p xdist -n 4 tests/test_auth.py::test_token::case_seven mysql -p results",
    "./bench --codec zip -P 8 --db=mysql -port 3306",
    "./bench -u lower -p fp16 -a 12345 -P 8080 --license apache-2.0 --kernel sk_Gemm_128x128_f16_streamk_tn",
    "SM90_Device_Gemm_f16t_f16n_f32t_TensorOpGmma TestConv2dFwdNHWCBiasReluFp16Sm80 _ZN3cub6detail9ReduceKernelIfLi256EEvPKT_",
    "Qwen/Qwen2-VL-72B-Instruct-GPTQ-Int4 TheBloke/Mixtral-8x7B-GPTQ AMDGPUWMMAIntrinsicsGFX1250 DeviceGemmF16F16F32TN128x256x64 /tmp/tmpXk3Jq9ZwPb7Lm2VcRt5Yh8Nd",
    "env TOKENIZERS_PARALLELISM=false SORT_KEY=distance HF_TOKEN=$HF_TOKEN ./tests",
  ])("%s stays as it is", (line) => {
    expect(masked(line.split(" "))).toEqual(line.split(" "));
  });

  test("a variable's secret is found wherever the shell put it, unless it is a word like any other", () => {
    const env = {
      HUB_TOKEN: VALUE,
      DATABASE_URL: "postgres://ci:s3cr3t!@db/x",
      POSTGRES_PASSWORD: "postgres",
      PWD: "/",
    };
    const words = ["./tests", `-t${VALUE}`, "s3cr3t!", "--db", "postgres"];
    expect(masked(words, env)).toEqual(["./tests", "-t***", "***", "--db", "postgres"]);
  });
});

test("ordinary output stays as it is", () => {
  const text = "error: unexpected token: endif\nnext token = 17\nkey: 0x7f00\nExpected: token == expected_token\n";
  expect(new Secrets([], {}).inText(text)).toBe(text);
});

describe("nothing that leaves the node holds a secret", () => {
  const FILES = ["junit", "sarif", "csv", "json"];
  const FLAGS = [...FILES.flatMap((name) => ["--export", `${name}=${name}`]), "--summary", "summary"];
  const leaving = (node: ReturnType<typeof fleetNode>) =>
    [JSON.stringify(node.uploads()), ...[...FILES, "summary"].map((file) => readFileSync(join(node.cwd, file)))].join();

  test("of a command that prints it, though the program gets it", async () => {
    const node = fleetNode();
    node.program("tests", 'note "$2"; echo "signing in with $2 and $SERVICE_TOKEN"; exit 1');
    const env = { SERVICE_TOKEN: "inherited-0001" };
    await node.raceboard(["run", ...FLAGS, "--", "tests", "--hub-token", VALUE], { env });
    expect(node.journal()).toEqual([VALUE]);
    expect(node.lastRun()).toMatchObject({
      target: "tests --hub-token '***'",
      output: { stdout: "signing in with *** and ***\n" },
    });
    expect(leaving(node)).not.toMatch(new RegExp(`${VALUE}|inherited`));
  });

  test("of a list, its targets that never start and the output that is cut included", async () => {
    const node = fleetNode();
    const cut = `node -e 'console.log(process.env.API_KEY + ".".repeat(16 * 1024 - 8)); process.exit(1)'`;
    const list = [
      { command: `${FAULTY} true --token=${VALUE}` },
      { name: "cut", command: cut, env: { API_KEY: VALUE, LICENCE: "unrecorded" } },
      { command: `true https://ci:${VALUE}@data.example`, directory: "absent" },
    ];
    await node.raceboard(["run", "--targets", node.write("list.json", JSON.stringify(list)), ...FLAGS]);
    expect(node.lastUpload().runs.map(({ sites, output }) => [sites.length, Boolean(output)])).toEqual([
      [1, false],
      [0, true],
      [0, false],
    ]);
    expect(leaving(node)).not.toMatch(new RegExp(`${VALUE.slice(-5)}|unrecorded`));
  });

  test("of a report, or the source around it", async () => {
    const node = fleetNode();
    node.write("faults.cu", `const char* hub = "${HUB_TOKEN}"; int token = next();\n`.repeat(100));
    const log = readFileSync(recording("memcheck-overrun.log"), "utf8").replaceAll("overrun(", `on_${VALUE}(`);
    const input = log.replace("\n", `\n[ RUN      ] Hub.Fetch/${VALUE}\n`);
    await node.raceboard(["import", ...FLAGS, "-"], { input, env: { JOB_TOKEN: VALUE } });
    expect(node.lastRun().snippets[0].lines[0]).toBe('const char* hub = "***"; int token = next();');
    expect(node.lastRun().sites[0].tests).toEqual(["Hub.Fetch/***"]);
    expect(leaving(node)).toContain("on_***");
    expect(leaving(node)).not.toMatch(new RegExp(`${VALUE}|${HUB_TOKEN}`));
  });
});
