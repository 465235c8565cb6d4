// better-auth checks passwords, speaks OpenID Connect and keeps accounts' sessions. None of its HTTP endpoints is
// mounted but the provider's callback: the board's own routes call it, behind the board's own checks.
import type { Auth, BetterAuthOptions } from "better-auth";
import { getDb } from "@/app/_server/platform/db";
import { getRuntime } from "@/app/_server/platform/runtime";
import { accountCookiePrefix } from "./cookies";
import { LIFETIME_SECONDS } from "./credentials";
import { PASSWORD_LENGTH } from "./fields";
import { newSecret } from "@/app/_server/platform/secrets";

const NO_TOKENS = { accessToken: null, refreshToken: null, idToken: null };

/** Makes a value at its first use, and again after a failure. */
export function lazily<Value>(make: () => Promise<Value>): () => Promise<Value> {
  let made: Promise<Value> | undefined;
  return () =>
    (made ??= make().catch((error: unknown) => {
      made = undefined;
      throw error;
    }));
}

/** Signs cookies. The same for every board on one database. */
export const getSessionSecret: () => Promise<string> = lazily(async () => {
  const given = getRuntime().access.sessionSecret;
  if (given) return given;
  const name = "session-secret";
  await getDb().setting.createMany({ data: { name, value: newSecret() }, skipDuplicates: true });
  return (await getDb().setting.findUniqueOrThrow({ where: { name } })).value;
});

/** The library is loaded only here, so that a board with no accounts never pays for it. */
export async function createAuth(plugins: BetterAuthOptions["plugins"] = []): Promise<Auth> {
  const { betterAuth } = await import("better-auth/minimal");
  const { prismaAdapter } = await import("better-auth/adapters/prisma");
  return betterAuth<BetterAuthOptions>({
    plugins,
    database: prismaAdapter(getDb(), { provider: "postgresql", transaction: true }),
    secret: await getSessionSecret(),
    // Only OpenID Connect uses the address, and that needs the public one.
    baseURL: getRuntime().publicUrl ?? "http://localhost",
    basePath: "/sign-in",
    telemetry: { enabled: false },
    logger: { level: "error", disableColors: true },
    // Its limits do not cover calls from the server, and believe X-Forwarded-For. See ./throttle.
    rateLimit: { enabled: false },
    onAPIError: { errorURL: "/sign-in" },
    emailAndPassword: {
      enabled: true,
      disableSignUp: true,
      minPasswordLength: PASSWORD_LENGTH.min,
      maxPasswordLength: PASSWORD_LENGTH.max,
    },
    session: { expiresIn: LIFETIME_SECONDS.session, disableSessionRefresh: true },
    account: {
      // A stranger who starts to sign in stores nothing.
      storeStateStrategy: "cookie",
      updateAccountOnSignIn: false,
      // No address here is verified, so an equal one never joins two identities. Only their signed-in holder does.
      accountLinking: { disableImplicitLinking: true, allowDifferentEmails: true, trustedProviders: ["oidc"] },
    },
    databaseHooks: {
      account: { create: { before: (account) => Promise.resolve({ data: { ...account, ...NO_TOKENS } }) } },
    },
    advanced: {
      cookiePrefix: accountCookiePrefix(),
      // Whether a cookie is Secure depends on the request: see ./cookies.
      useSecureCookies: false,
      ipAddress: { disableIpTracking: true },
    },
  });
}

/** For all but OpenID Connect, so that a provider that is down holds up nobody else. */
export const getAuth: () => Promise<Auth> = lazily(createAuth);
