import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const CLIENT = { client_id: "raceboard", client_secret: "the client secret of the tests" };
/** In place of the library's own, which loads a font from the web. */
const LOGIN_PAGE = '<!doctype html><form method="post"><input name="login" aria-label="Login"></form>';

/** A real OpenID provider on loopback, which believes any login. `people` holds the claims of each. */
export async function startOpenIdProvider(boardUrl: string, people: Record<string, object>) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  // To a browser this is another site than the board's, as a real provider is.
  const issuer = `http://localhost:${(server.address() as AddressInfo).port}`;
  const provider = new Provider(issuer, {
    clients: [{ ...CLIENT, redirect_uris: [`${boardUrl}/sign-in/callback/oidc`] }],
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
    features: { devInteractions: { enabled: false } },
    jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["the cookie key of the tests"] },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
  });
  const answer = provider.callback();
  let isDown = false;
  server.on("request", async (request, response) => {
    if (isDown) return response.writeHead(503).end();
    if (!request.url!.startsWith("/interaction/")) return answer(request, response);
    if (request.method === "GET") return response.writeHead(200, { "content-type": "text/html" }).end(LOGIN_PAGE);
    const accountId = new URLSearchParams(await text(request)).get("login");
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope("openid email profile");
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  });
  return {
    issuer,
    /** For the board. */
    env: {
      RACEBOARD_PUBLIC_URL: boardUrl,
      RACEBOARD_OIDC_ISSUER: issuer,
      RACEBOARD_OIDC_CLIENT_ID: CLIENT.client_id,
      RACEBOARD_OIDC_CLIENT_SECRET: CLIENT.client_secret,
      RACEBOARD_OIDC_NAME: "Campus ID",
    },
    setDown: (down: boolean) => void (isDown = down),
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}
