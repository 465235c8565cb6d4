import { linkRoute } from "@/app/_server/entry/forms";
import { startOidc } from "@/app/_server/domains/auth/oidc";
import { onSitePath } from "@/app/_server/platform/http/urls";

/** A link and not a form, because the content security policy lets no form lead to another site. */
export const GET = linkRoute({
  submit: ({ next }) => startOidc(onSitePath(next)),
  back: ({ next }) => ["/sign-in", { error: "provider", next: onSitePath(next) }],
});
