import type { Auth } from "better-auth";
import { headers } from "next/headers";
import type { NextRequest } from "next/server";
import { Refusal } from "@/app/_server/platform/http/refusal";
import { getRuntime } from "@/app/_server/platform/runtime";
import { accountCookieName, passCookies } from "./cookies";
import { nameSchema } from "./fields";
import { createAuth, lazily } from "./library";
import { hashSecret } from "@/app/_server/platform/secrets";
import { endLinkSession } from "./sessions";

const PROVIDER = "oidc";

const getOidcAuth: () => Promise<Auth> = lazily(async () => {
  const { oidc } = getRuntime().access;
  if (!oidc) throw new Refusal("not-found", "this board has no OpenID provider");
  const { genericOAuth } = await import("better-auth/plugins/generic-oauth");
  const { issuer, clientId, clientSecret } = oidc;
  return createAuth([
    genericOAuth({
      config: [
        {
          ...{ providerId: PROVIDER, clientId, clientSecret, authentication: "basic" },
          discoveryUrl: `${issuer}/.well-known/openid-configuration`,
          scopes: ["openid", "email", "profile"],
          pkce: true,
          requireIdTokenVerification: true,
          // A subject is unique only within its issuer, and a board may be given another.
          accountSubject: ({ profile }) => (profile.sub ? `${issuer} ${profile.sub}` : ""),
          mapProfileToUser: ({ sub, name, preferred_username, email }) => ({
            // The library wants an address. Nothing is sent to it, and this one cannot sign in by password.
            email: email ? email : `${hashSecret(`${issuer} ${sub}`).slice(0, 12)}@no-address`,
            name:
              [name, preferred_username, email].map((each) => nameSchema.safeParse(each).data).find(Boolean) ??
              "unnamed",
          }),
        },
      ],
    }),
  ]);
});

/** Where to send the browser, to sign in at the provider and then come back to `next`. */
export async function startOidc(next: string): Promise<string> {
  const errorCallbackURL = `/sign-in?${new URLSearchParams({ next }).toString()}`;
  const body = { provider: PROVIDER, callbackURL: next, errorCallbackURL };
  const { api } = await getOidcAuth();
  return leave(api.signInSocial({ body, returnHeaders: true }));
}

/** Likewise, but the identity at the provider becomes another way in to the account that is signed in. */
export async function startLinkingOidc(): Promise<string> {
  const body = { provider: PROVIDER, callbackURL: "/account", errorCallbackURL: "/account" };
  const { api } = await getOidcAuth();
  return leave(api.linkSocialAccount({ body, headers: await headers(), returnHeaders: true }));
}

async function leave(call: Promise<{ headers: Headers; response: { url?: string } }>): Promise<string> {
  // The library has logged the cause.
  const answer = await call.catch(() => null);
  if (!answer?.response.url)
    throw new Refusal("conflict", "the sign-in provider does not answer; the board's log has the cause");
  await passCookies(answer.headers);
  return answer.response.url;
}

/** Takes the provider's answer, and says where the browser goes next. A new person gets an account with no role. */
export async function finishOidc(request: NextRequest): Promise<string> {
  const { handler } = await getOidcAuth();
  const url = `${getRuntime().publicUrl}/sign-in/callback/${PROVIDER}${request.nextUrl.search}`;
  const answer = await handler(new Request(url, { headers: request.headers }));
  await passCookies(answer.headers);
  if (answer.headers.getSetCookie().some((line) => line.startsWith(`${accountCookieName()}=`))) await endLinkSession();
  return answer.headers.get("location") ?? "/sign-in?error=provider";
}
