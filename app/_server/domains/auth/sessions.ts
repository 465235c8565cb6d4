// Starting and ending the session of the browser that is asking. For routes and server actions.
import { createHmac } from "node:crypto";
import { cookies, headers } from "next/headers";
import { z } from "zod";
import { getDb } from "@/app/_server/platform/db";
import { Refusal, validate } from "@/app/_server/platform/http/refusal";
import { accountCookieName, knownBrowserCookieName, linkCookieName, passCookies, setCookie } from "./cookies";
import { findCredential, issueCredential, LIFETIME_SECONDS } from "./credentials";
import { emailSchema, nameSchema, passwordSchema } from "./fields";
import { getAuth, getSessionSecret } from "./library";
import { dropResetLinks, passwordHashOf } from "./passwords";
import { principalOfBoardToken } from "./principal";
import { hashSecret } from "@/app/_server/platform/secrets";
import { forgetGuesses, knownBrowserLimits, strangerLimits, throttled, tokenLimits } from "./throttle";

const KNOWN_BROWSER_SECONDS = 365 * 24 * 60 * 60;

const passwordChangeSchema = z.object({ currentPassword: z.string(), newPassword: passwordSchema });

/** `given` is the printed link, its token, or one of the board's own tokens. */
export async function signInByLink(given: string, name: string | undefined): Promise<void> {
  const token = /[?&]token=(\w+)/.exec(given)?.[1] ?? given.trim();
  // The printed link cannot be guessed, so it is never limited: there is always a way in.
  const isValid =
    (await findCredential("sign-in", token)) ??
    (await throttled(tokenLimits(await headers()), () => Promise.resolve(principalOfBoardToken(token))));
  if (!isValid) throw new Refusal("unauthorized", "that link or token is not valid");
  // A name that cannot be shown is no reason to keep someone out: they can give another in the top bar.
  const secret = await issueCredential("session", nameSchema.safeParse(name).data);
  await setCookie(linkCookieName(), secret, LIFETIME_SECONDS.session);
  await endAccountSession();
}

export async function signInByPassword(given: string, password: string): Promise<void> {
  const email = emailSchema.safeParse(given).data ?? "";
  const mark = (await cookies()).get(knownBrowserCookieName())?.value ?? "";
  const isKnown = hashSecret(mark) === hashSecret(await markOf(email));
  const limits = isKnown ? knownBrowserLimits(email) : strangerLimits(await headers(), email);
  const session = await throttled(limits, () => startSession(email, password));
  if (!session) throw new Refusal("unauthorized", "that e-mail address and password do not match");
}

/** With a password that has just been set, which is no guess, and so is not limited. */
export async function signInByNewPassword(email: string, password: string): Promise<void> {
  const address = emailSchema.parse(email);
  await forgetGuesses(await headers(), address);
  await startSession(address, password);
}

/** Null for a wrong password. */
async function startSession(email: string, password: string): Promise<true | null> {
  const { api } = await getAuth();
  const checked = await passwordHashOf(email);
  const answer = await unlessWrong(api.signInEmail({ body: { email, password }, returnHeaders: true }));
  if (!answer) return null;
  // Checking a password is slow, and it may have been replaced meanwhile.
  if ((await passwordHashOf(email)) !== checked) {
    await getDb().session.deleteMany({ where: { token: answer.response.token } });
    return null;
  }
  await getDb().session.deleteMany({ where: { expiresAt: { lt: new Date() } } });
  await passCookies(answer.headers);
  await markBrowser(email);
  await endLinkSession();
  return true;
}

/** Ends the account's other sessions, and any link that would set its password. */
export async function changePassword(email: string, input: unknown): Promise<void> {
  const body = validate(passwordChangeSchema, input);
  const [{ api }, request] = [await getAuth(), await headers()];
  const changed = await throttled(knownBrowserLimits(email), () =>
    unlessWrong(api.changePassword({ body, headers: request })),
  );
  if (!changed) throw new Refusal("invalid", "that is not your current password");
  await getDb().resetLink.deleteMany({ where: { user: { email } } });
  await api.revokeOtherSessions({ headers: request });
  await markBrowser(email);
}

/** Ends every session that has no account, but for this browser's, and every link by which its holder could return. */
export async function endOtherLinkSessions(): Promise<void> {
  const own = hashSecret((await cookies()).get(linkCookieName())?.value ?? "");
  await getDb().credential.deleteMany({ where: { hash: { not: own } } });
  await getDb().invitation.deleteMany({ where: { inviterId: null } });
  await dropResetLinks(getDb());
}

export async function signOut(): Promise<void> {
  await endLinkSession();
  await endAccountSession();
}

/** A browser has one session, so that signing out leaves no other behind it. */
export async function endLinkSession(): Promise<void> {
  const jar = await cookies();
  const secret = jar.get(linkCookieName())?.value;
  if (!secret) return;
  await getDb().credential.deleteMany({ where: { hash: hashSecret(secret) } });
  jar.delete(linkCookieName());
}

async function endAccountSession(): Promise<void> {
  const jar = await cookies();
  if (!jar.has(accountCookieName())) return;
  await (await getAuth()).api.signOut({ headers: await headers() });
  jar.delete(accountCookieName());
}

async function markBrowser(email: string): Promise<void> {
  await setCookie(knownBrowserCookieName(), await markOf(email), KNOWN_BROWSER_SECONDS);
}

/** What shows that a browser has been signed in to an account, with the password that it has now. */
async function markOf(email: string): Promise<string> {
  return createHmac("sha256", await getSessionSecret())
    .update(`known browser ${email} ${await passwordHashOf(email)}`)
    .digest("hex");
}

/** Null if the library turns the input down. Its own failures are thrown on. */
async function unlessWrong<Value>(call: Promise<Value>): Promise<Value | null> {
  try {
    return await call;
  } catch (error) {
    const { isAPIError } = await import("better-auth/api");
    if (isAPIError(error) && error.statusCode < 500) return null;
    throw error;
  }
}
