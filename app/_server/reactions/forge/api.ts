import { z } from "zod";
import { parseJson } from "@/core/base/json";
import { DeliveryFailure, failureOf } from "@/app/_server/platform/deliveries/failure";
import type { Answer, Line } from "@/app/_server/platform/deliveries/line";
import { type ForgeAccess, type ForgeName, FORGES } from "./forge";

const MAX_REDIRECTS = 3;
const MAX_PAGES = 200;

const HEADERS: Record<ForgeName, Record<string, string>> = {
  github: { accept: "application/vnd.github+json" },
  gitlab: { accept: "application/json" },
};

const errorSchema = z.object({ message: z.unknown().optional(), error: z.unknown().optional() });

/** A forge's REST API. The token never leaves the origin of the configured address. */
export class ForgeApi {
  constructor(
    private readonly name: ForgeName,
    private readonly access: ForgeAccess,
    private readonly line: Line,
  ) {}

  get url(): string {
    return this.access.apiUrl;
  }

  async read<T>(schema: z.ZodType<T>, path: string): Promise<T> {
    return this.parse(schema, await this.request("GET", new URL(this.url + path)));
  }

  /** Undefined if the token may not see it. */
  async readIfAllowed<T>(schema: z.ZodType<T>, path: string): Promise<T | undefined> {
    try {
      return await this.read(schema, path);
    } catch (error) {
      if (isGone(error) || (error instanceof DeliveryFailure && error.kind === "forbidden")) return undefined;
      throw error;
    }
  }

  async *readPages<T>(schema: z.ZodType<T>, path: string): AsyncGenerator<T> {
    let url: URL | undefined = new URL(this.url + path);
    for (let page = 1; url; page++) {
      if (page > MAX_PAGES) throw this.permanent(`has more than ${MAX_PAGES} pages of comments`);
      const answer = await this.request("GET", url);
      yield* this.parse(z.array(schema), answer);
      url = nextPage(url, answer.headers);
    }
  }

  async write(method: string, path: string, body?: object): Promise<void> {
    await this.request(method, new URL(this.url + path), body);
  }

  /** Gives the id of what was made. */
  async create(path: string, body: object): Promise<number> {
    return this.parse(z.object({ id: z.number() }), await this.request("POST", new URL(this.url + path), body)).id;
  }

  private async request(method: string, url: URL, body?: object, redirects = 0): Promise<Answer> {
    const { title, tokenVariable, urlVariable } = FORGES[this.name];
    if (!this.access.token) throw new DeliveryFailure("permanent", `the board has no ${tokenVariable}`);
    const headers = { ...HEADERS[this.name], authorization: `Bearer ${this.access.token}` };
    const answer = await this.line.send(url, { method, headers, body: body && JSON.stringify(body) });
    if (answer.ok) return answer;

    // A repository that was renamed answers with a redirect.
    const location = answer.status < 400 ? answer.headers.get("location") : null;
    if (location !== null && URL.canParse(location, url.href)) {
      const moved = new URL(location, url);
      if (moved.origin === url.origin && redirects < MAX_REDIRECTS)
        return this.request(method, moved, body, redirects + 1);
      throw this.permanent(`redirects to ${moved.origin}${moved.pathname}. Check ${urlVariable}`);
    }
    const said = saidIn(answer);
    const hint = hintFor(answer.status, said, tokenVariable);
    throw failureOf(answer, said, `${title} answered ${answer.status} to ${method} ${url.pathname}${said}${hint}`);
  }

  private parse<T>(schema: z.ZodType<T>, { text }: Answer): T {
    const { data } = schema.safeParse(parseJson(text));
    if (data !== undefined) return data;
    const { title, urlVariable } = FORGES[this.name];
    // A proxy's page for maintenance looks the same as a wrong address.
    throw new DeliveryFailure("transient", `${this.url} does not answer as ${title}'s API does. Check ${urlVariable}`);
  }

  private permanent(what: string): DeliveryFailure {
    return new DeliveryFailure("permanent", `${FORGES[this.name].title} ${what}`);
  }
}

export function isGone(error: unknown): boolean {
  return error instanceof DeliveryFailure && error.answer.status === 404;
}

/** A forge behind a proxy links to its pages under another name. Of such a link, only the query is taken. */
function nextPage(current: URL, headers: Headers): URL | undefined {
  const link = /<([^>]*)>[^<]*;\s*rel="?next\b/.exec(headers.get("link") ?? "")?.[1];
  if (link === undefined) return undefined;
  const next = new URL(link, current);
  return next.origin === current.origin ? next : new URL(next.search, current);
}

/** The forge's own words, after a colon. GitLab's `message` may be an object. */
function saidIn({ text }: Answer): string {
  const { message, error } = errorSchema.safeParse(parseJson(text)).data ?? {};
  const said = message ?? error;
  if (said === undefined) return "";
  return `: ${(typeof said === "string" ? said : JSON.stringify(said)).replace(/\.$/, "")}`;
}

function hintFor(status: number, said: string, tokenVariable: string): string {
  if (status === 401) return `. Check ${tokenVariable}`;
  if (status === 403 && !/limit/i.test(said)) return `. Check the permissions of ${tokenVariable}`;
  return status === 404 ? `. Check the project's repository, and that ${tokenVariable} may see it` : "";
}
