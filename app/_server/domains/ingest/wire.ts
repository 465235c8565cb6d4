import { z } from "zod";
import { type Receipt, type Upload, UPLOAD_VERSION, uploadSchema } from "@/core/schema/upload";
import { Refusal, validate } from "@/app/_server/platform/http/refusal";
import { withOrigin } from "@/app/_server/platform/http/urls";

export interface Address {
  slug: string;
  id: string;
}

/** A request's body as an upload, if it is one and was sent to its own address. */
export function readUpload(body: unknown, address: Address): Upload {
  const { version } = validate(z.object({ version: z.number() }), body);
  if (version > UPLOAD_VERSION) {
    throw new Refusal(
      "invalid",
      `this board reads uploads up to version ${UPLOAD_VERSION}, not ${version}: upgrade it`,
    );
  }
  const upload = validate(uploadSchema, body);
  if (upload.project !== address.slug || upload.id !== address.id) {
    throw new Refusal("invalid", `this upload belongs at /api/v1/projects/${upload.project}/uploads/${upload.id}`);
  }
  // A target moves between the shards of a list as the list grows, and a clean run in any of them may fix its findings.
  // A spool of the first release has both fields.
  return upload.listShard ? { ...upload, shard: undefined } : upload;
}

export function receiptResponse({ headers }: Request, receipt: Receipt): Response {
  const linked = <Line extends { url: string }>(line: Line): Line => withOrigin(headers, line);
  const { runs, findings, earlier, duplicate } = receipt;
  const lines = { runs: runs.map(linked), findings: findings.map(linked), earlier: earlier?.map(linked) };
  return Response.json({ ...receipt, ...lines } satisfies Receipt, { status: duplicate ? 200 : 201 });
}
