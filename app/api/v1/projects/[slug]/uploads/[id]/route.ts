import { BODY_LIMITS, readJson } from "@/app/_server/http/body";
import { route, type Route } from "@/app/_server/http/route";
import { ingestUpload } from "@/app/_server/ingest";
import { readUpload, receiptResponse } from "@/app/_server/ingest/wire";

export const PUT: Route<{ slug: string; id: string }> = route("upload", async (request, address) => {
  const upload = readUpload(await readJson(request, BODY_LIMITS.upload), address);
  return receiptResponse(request, await ingestUpload(upload));
});
