import { z } from "zod";
import type { Principal } from "../auth/principal";
import { type Comment, getDb, type Project } from "@/app/_server/platform/db";
import { storableText } from "@/app/_server/platform/db/storable";
import { requireFindingItem } from "../findings/list";
import { validate } from "@/app/_server/platform/http/refusal";

const commentSchema = z.string().trim().min(1, "a comment cannot be empty").max(20_000);

export async function addComment(project: Project, id: string | number, text: string, by: Principal): Promise<Comment> {
  const body = storableText(validate(commentSchema, text));
  const finding = await requireFindingItem(project, id);
  return getDb().comment.create({ data: { findingId: Number(finding.id), author: by.name, body } });
}
