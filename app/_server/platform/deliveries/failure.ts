const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;

/** How each sort of failure is tried again: the first wait, which doubles, and how many attempts there are in all. */
const POLICIES = {
  /** No answer, or a server's error. Twenty attempts span about eight hours. */
  transient: { firstMs: SECOND, attempts: 20 },
  /** A rate limit. GitHub asks for a minute at least where it names no time. */
  limited: { firstMs: MINUTE, attempts: 20 },
  /** A bare 403: most often a missing permission, but it may be a limit that does not say so. */
  forbidden: { firstMs: MINUTE, attempts: 5 },
  permanent: { firstMs: 0, attempts: 1 },
};

export class DeliveryFailure extends Error {
  constructor(
    readonly kind: keyof typeof POLICIES,
    message: string,
    /** The answer's status, and the wait that it asked for. */
    readonly answer: { status?: number; waitMs?: number } = {},
  ) {
    super(message);
  }
}

export interface Retry {
  givesUp: boolean;
  waitMs: number;
  /** Whether the wait holds for every delivery to that server. */
  pausesChannel: boolean;
}

/** What follows a failure that came after `earlier` others in a row. */
export function retryOf({ kind, answer }: DeliveryFailure, earlier: number): Retry {
  const { firstMs, attempts } = POLICIES[kind];
  return {
    givesUp: earlier + 1 >= attempts,
    waitMs: answer.waitMs ?? Math.min(firstMs * 2 ** earlier, HOUR),
    pausesChannel: kind === "limited",
  };
}

/** The wait that an answer asks for, in GitHub's order: Retry-After, then the reset of a limit that is used up. */
export function waitAskedBy(headers: Headers, now = Date.now()): number | undefined {
  const limit = (name: string): string | null => headers.get(`x-ratelimit-${name}`) ?? headers.get(`ratelimit-${name}`);
  // The times in an answer are on the server's clock.
  const serverNow = Date.parse(headers.get("date") ?? "") || now;
  const after = headers.get("retry-after") ?? "";
  const asked = [
    /^\d+$/.test(after) ? Number(after) * SECOND : Date.parse(after) - serverNow,
    limit("remaining") === "0" ? Number(limit("reset") ?? NaN) * SECOND - serverNow : NaN,
  ].find((wait) => !Number.isNaN(wait));
  return asked === undefined ? undefined : Math.min(Math.max(asked, SECOND), 24 * HOUR);
}

/** `said` is the server's own account of an answer that is not a success. */
export function failureOf(
  response: Pick<Response, "status" | "headers">,
  said: string,
  message: string,
): DeliveryFailure {
  const { status, headers } = response;
  const waitMs = waitAskedBy(headers);
  const mayPass = status >= 500 || [403, 408, 409, 429].includes(status);
  if (!mayPass) return new DeliveryFailure("permanent", message, { status });
  const isLimit = status === 429 || waitMs !== undefined || (status === 403 && /rate limit|abuse/i.test(said));
  return new DeliveryFailure(isLimit ? "limited" : status === 403 ? "forbidden" : "transient", message, {
    status,
    waitMs,
  });
}
