// npm run pack:agent -- [--with-node] [--with-cusan] [FILE]: `raceboard` as one archive, for a node with no network.
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { bootstrap } from "./bootstrap.js";
import { ROOT, run } from "./steps.js";

const LAUNCHER = `#!/bin/sh
self=$0
[ -L "$self" ] && self=$(readlink -f "$self")
case $self in */*) here=\${self%/*} ;; *) here=. ;; esac
node=$here/node
[ -x "$node" ] || node=node
exec "$node" "$here/raceboard.js" "$@"
`;

const { values, positionals } = parseArgs({
  options: { "with-node": { type: "boolean" }, "with-cusan": { type: "boolean" } },
  allowPositionals: true,
});
const archive = resolve(process.env.INIT_CWD ?? ".", positionals[0] ?? "raceboard-agent.tar.gz");
bootstrap({ board: false });

const stage = mkdtempSync(join(tmpdir(), "raceboard-agent-"));
try {
  const folder = join(stage, "raceboard-agent");
  mkdirSync(folder);
  for (const part of ["package.json", "bin", "dist/agent", "dist/addon", "native"]) {
    if (existsSync(join(ROOT, part))) cpSync(join(ROOT, part), join(folder, part), { recursive: true });
  }
  writeFileSync(join(folder, "bin", "raceboard"), LAUNCHER, { mode: 0o755 });
  if (values["with-node"]) cpSync(process.execPath, join(folder, "bin", "node"), { dereference: true });
  if (values["with-cusan"]) {
    run([
      process.execPath,
      join(ROOT, "bin", "raceboard.js"),
      "toolchain",
      "libraries",
      "--out",
      join(folder, "dist", "cusan"),
    ]);
  }
  run(["tar", "--create", "--auto-compress", "--file", archive, "--directory", stage, "raceboard-agent"]);
} finally {
  rmSync(stage, { recursive: true });
}
console.log(`Packed ${archive}. Unpack it on the node, and run raceboard-agent/bin/raceboard.`);
