/** This process's place among those that one mpirun or srun started. Ranks are counted from 0. */
export interface Rank {
  index: number;
  count: number;
  /** Its place among the ranks on this node. */
  local: { index: number; count: number };
  /** The same for all ranks of one launch. */
  launch: string;
}

type Environment = NodeJS.ProcessEnv;

/** What tells one launch from another. Each launcher sets some of them. */
const LAUNCH_VARIABLES = [
  "PMIX_NAMESPACE",
  "OMPI_MCA_orte_precondition_transports",
  "PMI_KVSNAME",
  "PMI_JOBID",
  "SLURM_JOB_ID",
  "SLURM_STEP_ID",
  "SLURM_RESTART_COUNT",
];

/** Undefined for a process that runs alone. mpirun comes first, since it starts its daemons through srun. */
export function readRank(env: Environment = process.env): Rank | undefined {
  const launchers = [
    [
      env.OMPI_COMM_WORLD_RANK,
      env.OMPI_COMM_WORLD_SIZE,
      env.OMPI_COMM_WORLD_LOCAL_RANK,
      env.OMPI_COMM_WORLD_LOCAL_SIZE,
    ],
    [env.PMI_RANK, env.PMI_SIZE, env.MPI_LOCALRANKID ?? env.SLURM_LOCALID, env.MPI_LOCALNRANKS ?? tasksOnNode(env)],
    // A batch script has SLURM_PROCID and SLURM_NTASKS too, and under --pty only one task has a shell.
    [env.SLURM_PROCID, env.SLURM_PTY_PORT ? undefined : env.SLURM_STEP_NUM_TASKS, env.SLURM_LOCALID, tasksOnNode(env)],
  ];
  const told = launchers.find(([index, count]) => index && count) ?? [];
  const [index = 0, count = 1, localIndex = 0, localCount = 0] = told.map(Number);
  if (!(count > 1 && index >= 0 && index < count)) return undefined;
  const local = localIndex < localCount ? { index: localIndex, count: localCount } : { index: 0, count: 1 };
  return { index, count, local, launch: LAUNCH_VARIABLES.map((name) => env[name]).join(" ") };
}

/** Slurm writes two tasks on each of three nodes and one on the fourth as "2(x3),1". */
function tasksOnNode(env: Environment): string | undefined {
  const counts = (env.SLURM_STEP_TASKS_PER_NODE?.split(",") ?? []).flatMap((part) => {
    const [, tasks, nodes = "1"] = /^(\d+)(?:\(x(\d{1,6})\))?$/.exec(part) ?? [];
    return Array<string | undefined>(Number(nodes)).fill(tasks);
  });
  return counts[Number(env.SLURM_NODEID)];
}
