import type { ClientBase } from "pg";

/** For a pool's options. Prisma writes times with no zone and ignores the zone of those it reads, so all is in UTC. */
export const SESSION = {
  onConnect: (client: ClientBase): unknown => client.query("SET TimeZone = 'UTC'; SET DateStyle = 'ISO, YMD'"),
};
