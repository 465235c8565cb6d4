import ipaddr from "ipaddr.js";

export interface OidcSettings {
  /** With no slash at its end. */
  issuer: string;
  clientId: string;
  clientSecret: string;
  /** As people know the provider. */
  name: string;
}

/** What the board's environment says of access. */
export interface AccessSettings {
  oidc: OidcSettings | null;
  /** Null for the one in the database. */
  sessionSecret: string | null;
  /** Address ranges, in CIDR notation. */
  trustedProxies: string[];
  /** Where a project's admin may point its webhook. */
  webhookOrigins: string[];
}

type Read = (name: string) => string | null;

const MIN_SECRET = 32;
const OIDC_VARIABLES = ["RACEBOARD_OIDC_ISSUER", "RACEBOARD_OIDC_CLIENT_ID", "RACEBOARD_OIDC_CLIENT_SECRET"];

export function readAccessSettings(read: Read): AccessSettings {
  const list = (name: string): string[] | undefined =>
    read(name)
      ?.split(/[\s,]+/)
      .filter(Boolean);
  const sessionSecret = read("RACEBOARD_SESSION_SECRET");
  if (sessionSecret && sessionSecret.length < MIN_SECRET) {
    throw new Error(`RACEBOARD_SESSION_SECRET needs ${MIN_SECRET} characters. Make one with: openssl rand -hex 32`);
  }
  return {
    oidc: readOidc(read),
    sessionSecret,
    trustedProxies: list("RACEBOARD_TRUSTED_PROXIES")?.map(rangeOf) ?? [],
    webhookOrigins: list("RACEBOARD_WEBHOOK_ORIGINS")?.map(webhookOrigin) ?? ["https://hooks.slack.com"],
  };
}

function readOidc(read: Read): OidcSettings | null {
  if (!OIDC_VARIABLES.some(read)) return null;
  // The provider sends people back to one registered address.
  const missing = [...OIDC_VARIABLES, "RACEBOARD_PUBLIC_URL"].filter((name) => !read(name));
  if (missing.length > 0) throw new Error(`signing in through OpenID Connect also needs ${missing.join(" and ")}`);
  const [issuer = "", clientId = "", clientSecret = ""] = OIDC_VARIABLES.map((name) => read(name) ?? "");
  const url = webAddress(issuer);
  if (!url || (url.protocol === "http:" && !["localhost", "127.0.0.1", "[::1]"].includes(url.hostname))) {
    throw new Error(`RACEBOARD_OIDC_ISSUER must be an https:// address: "${issuer}"`);
  }
  return { issuer: issuer.replace(/\/+$/, ""), clientId, clientSecret, name: read("RACEBOARD_OIDC_NAME") ?? url.host };
}

function rangeOf(text: string): string {
  if (ipaddr.isValidCIDR(text)) return text;
  if (ipaddr.isValid(text)) return `${text}/${text.includes(":") ? 128 : 32}`;
  throw new Error(`RACEBOARD_TRUSTED_PROXIES must list addresses or ranges, such as 10.0.0.0/8: "${text}"`);
}

function webhookOrigin(text: string): string {
  const url = webAddress(text);
  if (url?.pathname === "/") return url.origin;
  throw new Error(`RACEBOARD_WEBHOOK_ORIGINS must list addresses with no path, such as https://chat.example.org`);
}

export function webAddress(text: string): URL | null {
  return /^https?:/.test(text) && URL.canParse(text) ? new URL(text) : null;
}

declare module "@/app/_server/platform/runtime" {
  interface Runtime {
    access: AccessSettings;
  }
}
