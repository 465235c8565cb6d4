import { answerForm } from "@/app/_server/entry/forms";
import { finishOidc } from "@/app/_server/domains/auth/oidc";
import { openRoute } from "@/app/_server/entry/route";

/** The redirect URI that is registered with the provider. */
export const GET = openRoute((request) =>
  answerForm(request, request.nextUrl.searchParams, {
    submit: () => finishOidc(request),
    back: () => ["/sign-in", { error: "provider" }],
  }),
);
