import { route } from "@/app/_server/entry/route";
import { logOptionsOfParams } from "@/app/_server/domains/ingest/log-upload";
import { receiveLog } from "@/app/_server/domains/ingest/receive";
import { receiptResponse } from "@/app/_server/domains/ingest/wire";

/** The body is the log itself, or a form of several, and is read as it arrives. */
export const POST = route("upload", async ({ slug, request }) =>
  receiptResponse(request, await receiveLog(request, logOptionsOfParams(slug, request.nextUrl.searchParams))),
);
