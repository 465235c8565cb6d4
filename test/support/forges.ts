// Stand-ins for GitHub Enterprise Server and GitLab, written from their REST documentation.
// GitHub's also holds each request and answer against GitHub's OpenAPI description, and keeps the `faults`.
import { operationOf } from "./github-description";
import { type Heard, type Reply, startLoopback } from "./loopback";

export const BOARD_ACCOUNT = 7;
const TOKEN = "the-forge-token-of-the-tests";
const REPOSITORY = "acme/solver";

interface Pull {
  number: number;
  head: string;
  closed: boolean;
  comments: { id: number; author: number; body: string }[];
}
type Comment = Pull["comments"][number];
type Status = Record<string, string> & { commit: string };

const refusal = (status: number, message: string): Reply => ({ status, body: { message } });
const NOT_FOUND = refusal(404, "Not Found");

const DIALECTS = {
  github: {
    prefix: "/api/v3",
    paths: {
      pull: /^\/repos\/acme\/solver\/pulls\/(\d+)$/,
      thread: /^\/repos\/acme\/solver\/issues\/(\d+)\/comments$/,
      comment: /^\/repos\/acme\/solver\/issues\/comments\/(\d+)$/,
      status: /^\/repos\/acme\/solver\/statuses\/(\w+)$/,
    },
    edit: "PATCH",
    limits: { page: 30, comment: 65_536, description: 140 },
    states: ["error", "failure", "pending", "success"],
    user: (id: number) => ({ id, login: `user-${id}`, type: "User" }),
    comment: ({ id, author, body }: Comment) => ({ id, body, user: DIALECTS.github.user(author) }),
    pull: ({ number, head, closed }: Pull, site: string) => ({
      state: closed ? "closed" : "open",
      html_url: `${site}/pull/${number}`,
      head: { sha: head },
    }),
  },
  gitlab: {
    prefix: "/api/v4",
    paths: {
      pull: /^\/projects\/acme%2Fsolver\/merge_requests\/(\d+)$/,
      thread: /^\/projects\/acme%2Fsolver\/merge_requests\/(\d+)\/notes$/,
      comment: /^\/projects\/acme%2Fsolver\/merge_requests\/\d+\/notes\/(\d+)$/,
      status: /^\/projects\/acme%2Fsolver\/statuses\/(\w+)$/,
    },
    edit: "PUT",
    limits: { page: 20, comment: 1_000_000, description: 255 },
    states: ["pending", "running", "success", "failed", "canceled", "skipped"],
    user: (id: number) => ({ id, username: `user-${id}` }),
    comment: ({ id, author, body }: Comment) => ({ id, body, system: false, author: DIALECTS.gitlab.user(author) }),
    pull: ({ number, head, closed }: Pull, site: string) => ({
      state: closed ? "merged" : "opened",
      web_url: `${site}/-/merge_requests/${number}`,
      ...{ sha: head, source_branch: "topic", source_project_id: 42, target_project_id: 42 },
      head_pipeline: { id: 1000 + number, project_id: 42, sha: head, ref: `refs/merge-requests/${number}/head` },
    }),
  },
};

export async function startForge(name: "github" | "gitlab") {
  const { prefix, paths, limits, ...dialect } = DIALECTS[name];
  const pulls: Pull[] = [];
  const statuses: Status[] = [];
  /** `linkOrigin` stands for the name that a forge behind a proxy gives itself. */
  const options = { linkOrigin: "" };
  let lastId = 3_000_000_000;

  function addComment(pull: Pull, author: number, body: string) {
    pull.comments.push({ id: ++lastId, author, body });
    return pull.comments.at(-1)!;
  }

  function page({ url }: Heard, pull: Pull): Reply {
    const size = Math.min(Number(url.searchParams.get("per_page") ?? limits.page), 100);
    const number = Number(url.searchParams.get("page") ?? 1);
    const last = Math.ceil(pull.comments.length / size);
    const link = (to: number, rel: string) => {
      const query = new URLSearchParams({ ...Object.fromEntries(url.searchParams), page: String(to) });
      return `<${options.linkOrigin || url.origin}${url.pathname}?${query}>; rel="${rel}"`;
    };
    const links = [link(1, "first"), ...(number < last ? [link(number + 1, "next"), link(last, "last")] : [])];
    const isNewestFirst = name === "gitlab" && url.searchParams.get("sort") !== "asc";
    const all = isNewestFirst ? pull.comments.toReversed() : pull.comments;
    const body = all.slice((number - 1) * size, number * size).map((comment) => dialect.comment(comment));
    return { status: 200, headers: { link: links.join(", ") }, body };
  }

  function changeComment(method: string, id: number, body: string): Reply {
    const pull = pulls.find(({ comments }) => comments.some((comment) => comment.id === id));
    const comment = pull?.comments.find((each) => each.id === id);
    if (!pull || !comment || ![dialect.edit, "DELETE"].includes(method)) return NOT_FOUND;
    // As for a maintainer's token, which may change anyone's comment.
    if (method !== "DELETE") return { status: 200, body: dialect.comment(Object.assign(comment, { body })) };
    pull.comments = pull.comments.filter((each) => each !== comment);
    return { status: 204 };
  }

  function setStatus(status: Status): Reply {
    if (!dialect.states.includes(status.state)) return refusal(422, "state is not included in the list");
    if (status.description.length > limits.description) return refusal(422, "description is too long");
    return { status: 201, body: { id: statuses.push(status) } };
  }

  function answer(request: Heard): Reply {
    const { method, headers, url } = request;
    if (headers.authorization !== `Bearer ${TOKEN}`) return refusal(401, "Bad credentials");
    if (!url.pathname.startsWith(prefix)) return NOT_FOUND;
    const path = url.pathname.slice(prefix.length);
    const [number, thread, id, commit] = Object.values(paths).map((pattern) => pattern.exec(path)?.[1]);
    const sent = JSON.parse(request.text || "{}");
    if (sent.body?.length > limits.comment) return refusal(422, "Body is too long");
    if (path === "/user") return { status: 200, body: dialect.user(BOARD_ACCOUNT) };
    if (commit && method === "POST") return setStatus({ ...sent, commit });
    if (id) return changeComment(method, Number(id), sent.body);
    const pull = pulls[Number(number ?? thread) - 1];
    if (!pull) return NOT_FOUND;
    if (number) return { status: 200, body: dialect.pull(pull, `${url.origin}/${REPOSITORY}`) };
    if (method === "GET") return page(request, pull);
    return { status: 201, body: dialect.comment(addComment(pull, BOARD_ACCOUNT, sent.body)) };
  }

  const faults: string[] = [];
  function answerAsDescribed(request: Heard): Reply {
    const { method, url, text } = request;
    const operation = operationOf(method, url.pathname.slice(prefix.length));
    const refused = operation?.requestFaults(url.searchParams, text) ?? ["there is no such route"];
    const { reply, faults: found } =
      refused.length > 0 ? { reply: refusal(422, refused[0]), faults: refused } : operation.answer(answer(request));
    faults.push(...found.map((fault) => `${method} ${url.pathname}: ${fault}`));
    return reply;
  }

  const server = await startLoopback(name === "github" ? answerAsDescribed : answer);
  const variable = `RACEBOARD_${name.toUpperCase()}`;
  return {
    ...server,
    ...{ options, addComment, faults },
    repository: `${name}:${REPOSITORY}`,
    /** Where the repository's files are shown. */
    blobs: `${server.origin}/${REPOSITORY}/${name === "gitlab" ? "-/" : ""}blob`,
    env: { [`${variable}_TOKEN`]: TOKEN, [`${variable}_API_URL`]: server.origin + prefix },
    openPull(head: string) {
      pulls.push({ number: pulls.length + 1, head, closed: false, comments: [] });
      return pulls.at(-1)!;
    },
    ownComments: (pull: Pull) => pull.comments.filter(({ author }) => author === BOARD_ACCOUNT),
    statusesOf: (commit: string) => statuses.filter((status) => status.commit === commit),
  };
}

export type Forge = Awaited<ReturnType<typeof startForge>>;

/** A board's environment with both forges on stand-ins, so that no test can reach a real one. */
export async function startForges() {
  const [github, gitlab] = await Promise.all([startForge("github"), startForge("gitlab")]);
  return {
    ...{ github, gitlab },
    env: { ...github.env, ...gitlab.env },
    stop: () => [github, gitlab].forEach((forge) => forge.stop()),
  };
}
