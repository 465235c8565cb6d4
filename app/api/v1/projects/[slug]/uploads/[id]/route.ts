import { route, type Route } from "@/app/_server/entry/route";
import { receiveUpload } from "@/app/_server/domains/ingest/receive";
import { receiptResponse } from "@/app/_server/domains/ingest/wire";

export const PUT: Route<{ slug: string; id: string }> = route("upload", async (request, address) => {
  return receiptResponse(request, await receiveUpload(request, address));
});
