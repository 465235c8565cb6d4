import { linkRoute } from "@/app/_server/entry/forms";
import { finishOidc } from "@/app/_server/domains/auth/oidc";

/** The redirect URI that is registered with the provider. */
export const GET = linkRoute({
  submit: (_, request) => finishOidc(request),
  back: () => ["/sign-in", { error: "provider" }],
});
