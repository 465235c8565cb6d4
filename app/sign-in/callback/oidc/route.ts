import { answerForm } from "@/app/_server/auth/forms";
import { finishOidc } from "@/app/_server/auth/oidc";
import { openRoute, type Route } from "@/app/_server/http/route";

/** The redirect URI that is registered with the provider. */
export const GET: Route = openRoute((request) =>
  answerForm(request, request.nextUrl.searchParams, {
    submit: () => finishOidc(request),
    back: () => ["/sign-in", { error: "provider" }],
  }),
);
