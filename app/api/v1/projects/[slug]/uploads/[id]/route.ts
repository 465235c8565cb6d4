import { route, type Route } from "@/app/_server/entry/route";
import { receiveUpload } from "@/app/_server/domains/ingest/receive";
import { receiptResponse } from "@/app/_server/domains/ingest/wire";
import { removeUpload } from "@/app/_server/domains/manage/remove-upload";
import { readUpload } from "@/app/_server/domains/manage/upload-summary";
import { requireProject } from "@/app/_server/domains/projects";
import { getDb } from "@/app/_server/platform/db";

type UploadRoute = Route<{ slug: string; id: string }>;

export const GET: UploadRoute = route("view", async (_, { slug, id }) =>
  Response.json((await readUpload(getDb(), await requireProject(slug), id)).summary),
);

export const PUT: UploadRoute = route("upload", async (request, address) => {
  return receiptResponse(request, await receiveUpload(request, address));
});

export const DELETE: UploadRoute = route("admin", async (_, { slug, id }, principal) =>
  Response.json(await removeUpload(await requireProject(slug), id, principal)),
);
