import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { PEER_HEADER } from "./client-address";
import { getRuntime } from "../runtime";

const FIXED = {
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
  // Invitation and sign-in links hold their secret in the address.
  "referrer-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "permissions-policy": "camera=(), geolocation=(), microphone=()",
};

/** Only the board's own scripts run, and nothing is loaded from or sent to another site. */
function policy(): string {
  const dev = process.env.NODE_ENV === "development";
  const nonce = `'nonce-${randomBytes(16).toString("base64")}'`;
  return [
    "default-src 'none'",
    // Next's development tools evaluate code and write styles in line.
    `script-src ${nonce} 'strict-dynamic'${dev ? " 'unsafe-eval'" : ""}`,
    `style-src 'self' ${dev ? "'unsafe-inline'" : nonce}`,
    ...["img-src", "font-src", "connect-src", "form-action"].map((directive) => `${directive} 'self'`),
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
}

/** Done here and not in a Next proxy, which would cut every request's body at 10 MB. */
export function secure(request: IncomingMessage, response: ServerResponse): void {
  request.headers[PEER_HEADER] = request.socket.remoteAddress ?? "";
  // Next takes the nonce for its scripts from the request.
  response.setHeader("content-security-policy", (request.headers["content-security-policy"] = policy()));
  for (const [name, value] of Object.entries(FIXED)) response.setHeader(name, value);
  if (request.url?.startsWith("/api/")) response.setHeader("cache-control", "no-store");
  if (getRuntime().publicUrl?.startsWith("https:")) response.setHeader("strict-transport-security", "max-age=31536000");
}
