import type { ClientBase } from "pg";

/** Prisma writes times with no zone and ignores the zone of those it reads, so all is in UTC. */
const TIMES = "SET TimeZone = 'UTC'; SET DateStyle = 'ISO, YMD'";

/**
 * The planner's defaults are for long queries on spinning disks. A list takes less time than compiling it or starting
 * workers would, and its indexes are in memory. What an administrator has set stands.
 */
const PLANNER = `
  SELECT set_config(name, wanted, false)
  FROM pg_settings JOIN (VALUES ('jit', 'off'), ('max_parallel_workers_per_gather', '0'), ('random_page_cost', '1.1'))
    AS planner (name, wanted) USING (name)
  WHERE source = 'default'`;

/** For a pool's options. */
export const SESSION = { onConnect: (client: ClientBase): unknown => client.query(`${TIMES}; ${PLANNER}`) };
