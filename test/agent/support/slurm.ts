import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { NEEDS } from "@/test/support/needs";

/** Slurm hands out only what is a device. */
const GPUS = ["/dev/null", "/dev/zero", "/dev/full", "/dev/urandom"];
const START_MS = 60_000;
const isRoot = process.getuid?.() === 0;

const configOf = (home: string) => `
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=${home}/munge.socket
StateSaveLocation=${home}/state
SlurmdSpoolDir=${home}/spool
SlurmctldPidFile=${home}/slurmctld.pid
SlurmdPidFile=${home}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MessageTimeout=60
ReturnToService=2
GresTypes=gpu
NodeName=localhost CPUs=8 Gres=gpu:${GPUS.length}
PartitionName=gpu Nodes=ALL Default=YES
`;

// The C library resolves no name, not even localhost, while 127.0.0.1 is the only address.
const DAEMONS = `
set -e
ip link set lo up
ip address add 127.0.0.2/8 dev lo
hostname localhost
munged --foreground --force --key-file munge.key --socket "$PWD/munge.socket" --pid-file munge.pid --seed-file munge.seed &
until [ -S munge.socket ]; do sleep 0.05; done
slurmctld -D &
slurmd -D &
wait`;

/**
 * A one-node cluster with four GPUs that compute nothing. It has namespaces of its own: the loopback is its only
 * network, so its ports clash with nothing, and every process of it ends with it.
 */
export async function startSlurm() {
  const home = mkdtempSync(join(tmpdir(), "slurm-"));
  for (const folder of ["state", "spool"]) mkdirSync(join(home, folder));
  GPUS.forEach((device, i) => symlinkSync(device, join(home, `gpu${i}`)));
  writeFileSync(join(home, "munge.key"), randomBytes(128), { mode: 0o600 });
  writeFileSync(join(home, "gres.conf"), `Name=gpu File=${home}/gpu[0-${GPUS.length - 1}]\n`);
  const SLURM_CONF = join(home, "slurm.conf");
  writeFileSync(SLURM_CONF, configOf(home));

  const PATH = `${process.env.PATH}:${dirname(NEEDS.Slurm.path!)}`;
  const spaces = [...(isRoot ? [] : ["--map-root-user"]), "--net", "--uts", "--pid", "--mount-proc", "--kill-child"];
  const settings = { extendEnv: false, reject: false, all: true, stdin: "ignore" } as const;
  const cluster = execa("unshare", [...spaces, "sh", "-c", DAEMONS], {
    ...settings,
    cwd: home,
    env: { PATH, SLURM_CONF },
  });
  const stop = async () => {
    cluster.kill("SIGKILL");
    const { all } = await cluster;
    rmSync(home, { recursive: true, force: true });
    return all;
  };

  /** Runs one of Slurm's commands as a user of the cluster. */
  const run = (command: string[], { cwd = home, env = { PATH } as Record<string, string> } = {}) => {
    const joined = [...(isRoot ? [] : ["--user", "--preserve-credentials"]), "--net", "--uts"];
    const nsenter = ["nsenter", "--target", String(cluster.pid), ...joined];
    const variables = Object.entries({ ...env, SLURM_CONF }).map(([name, value]) => `${name}=${value}`);
    return execa(nsenter[0], [...nsenter.slice(1), "env", "-i", ...variables, ...command], {
      ...settings,
      cwd,
      env: { PATH },
    });
  };

  for (const deadline = Date.now() + START_MS; Date.now() < deadline && cluster.exitCode === null; await sleep(200)) {
    // Until the daemon runs, the namespaces may not be there, and a command would reach this machine's own ports.
    if (!existsSync(join(home, "slurmd.pid"))) continue;
    if ((await run(["sinfo", "--noheader", "--format=%T"])).stdout === "idle") return { run, stop };
  }
  throw new Error(`Slurm did not start:\n${await stop()}`);
}
