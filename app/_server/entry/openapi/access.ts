import { z } from "zod";
import { invitationItemSchema, newInvitationSchema } from "@/app/_server/domains/auth/invitations";
import { memberSchema, roleChangeSchema } from "@/app/_server/domains/auth/members";
import { newTokenSchema, tokenItemSchema } from "@/app/_server/domains/auth/tokens";
import { userChangeSchema, userItemSchema } from "@/app/_server/domains/auth/users";
import { items } from "./answers";
import type { Operation } from "./operations";

const PROJECT = "/projects/{slug}";

export const ACCESS_OPERATIONS: Record<string, Operation> = {
  [`GET ${PROJECT}/tokens`]: { summary: "List agent tokens", answer: items(tokenItemSchema) },
  [`POST ${PROJECT}/tokens`]: {
    summary: "Make an agent token, which is told this once",
    body: newTokenSchema,
    creates: tokenItemSchema.extend({ token: z.string() }),
  },
  [`DELETE ${PROJECT}/tokens/{id}`]: { summary: "Revoke an agent token" },
  [`GET ${PROJECT}/invitations`]: { summary: "List open invitations", answer: items(invitationItemSchema) },
  [`POST ${PROJECT}/invitations`]: {
    summary: "Make an invitation link, which is told this once",
    body: newInvitationSchema,
    creates: invitationItemSchema.extend({ url: z.string() }),
  },
  [`DELETE ${PROJECT}/invitations/{id}`]: { summary: "Revoke an invitation" },
  [`GET ${PROJECT}/members`]: { summary: "List members", answer: items(memberSchema) },
  [`PUT ${PROJECT}/members/{id}`]: { summary: "Set a member's role", body: roleChangeSchema, answer: memberSchema },
  [`DELETE ${PROJECT}/members/{id}`]: { summary: "Remove a member" },
  "GET /users": { summary: "List accounts", answer: items(userItemSchema) },
  "PATCH /users/{id}": {
    summary: "Make an account an owner or not, or change its e-mail address",
    body: userChangeSchema,
    answer: userItemSchema,
  },
  "DELETE /users/{id}": { summary: "Delete an account" },
  "POST /users/{id}/reset-link": {
    summary: "Make a link that sets an account's password",
    creates: z.object({ url: z.string(), expiresAt: z.date() }),
  },
};
