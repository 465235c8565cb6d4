import { projectRoute, route } from "@/app/_server/entry/route";
import { receiveUpload } from "@/app/_server/domains/ingest/receive";
import { receiptResponse } from "@/app/_server/domains/ingest/wire";
import { removeUpload } from "@/app/_server/domains/manage/remove-upload";
import { readUpload } from "@/app/_server/domains/manage/upload-summary";
import { getDb } from "@/app/_server/platform/db";

export const GET = projectRoute("view", async ({ project, id }) => (await readUpload(getDb(), project, id)).summary);

export const PUT = route("upload", async ({ request, slug, id }) =>
  receiptResponse(request, await receiveUpload(request, { slug, id })),
);

export const DELETE = projectRoute("admin", ({ project, id, by }) => removeUpload(project, id, by));
