import { BODY_LIMITS, streamBody } from "@/app/_server/http/body";
import { route, type Route } from "@/app/_server/http/route";
import { importLog, logOptionsOfParams } from "@/app/_server/ingest/import-log";
import { receiptResponse } from "@/app/_server/ingest/wire";

/** The body is the log itself, which is read as it arrives. */
export const POST: Route<{ slug: string }> = route("upload", async (request, { slug }) => {
  const options = logOptionsOfParams(slug, request.nextUrl.searchParams);
  return receiptResponse(request, await importLog({ ...options, source: streamBody(request, BODY_LIMITS.log) }));
});
