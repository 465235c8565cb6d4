import { openRoute } from "@/app/_server/entry/route";
import { getRuntime } from "@/app/_server/platform/runtime";

const unavailable = (message: string): Response =>
  Response.json({ error: { code: "unavailable", message } }, { status: 503 });

export const GET = openRoute(async () => {
  const { pool, isStopping } = getRuntime();
  if (isStopping) return unavailable("the board is stopping");
  // A queue for connections means a busy database, and a check that joined it would call a working board dead.
  const busy = pool.idleCount === 0 && pool.totalCount >= pool.options.max;
  try {
    if (!busy) await pool.query("SELECT 1");
    return Response.json({ status: "ok" });
  } catch {
    return unavailable("the database does not answer");
  }
});
