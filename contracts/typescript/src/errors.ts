import type { Problem } from "../api.js";

/** The engine's own answer that it did not, or cannot now, do as asked. */
export class Refusal extends Error {
  override name = "Refusal";
  readonly code: Problem["code"];

  constructor(readonly problem: Problem, readonly retryAfterMs = 0) {
    super(`${problem.code}: ${problem.detail}`);
    this.code = problem.code;
  }
}

/** No whole answer came from the engine. It has a status if something else answered, such as a proxy. */
export class Unanswered extends Error {
  override name = "Unanswered";

  constructor(message: string, readonly status?: number, readonly retryAfterMs = 0, options?: ErrorOptions) {
    super(message, options);
  }
}

/** A request that may have been recorded. Send it again only with this key, which finds out. */
export class Interrupted extends Error {
  override name = "Interrupted";

  constructor(readonly key: string, cause: unknown) {
    super("the request may have been recorded, but no answer says so", { cause });
  }
}

export const lost = (cause: unknown) => new Unanswered("the connection was lost", undefined, 0, { cause });

export const isRefusal = (error: unknown, ...codes: Problem["code"][]) => error instanceof Refusal && codes.includes(error.code);

/** What a proxy answers while it cannot reach the engine. */
const passingStatuses = [408, 429, 502, 503, 504];

/** Whether the same request may fare better later. */
export function isPassing(error: unknown): error is Refusal | Unanswered {
  if (error instanceof Unanswered) return error.status === undefined || passingStatuses.includes(error.status);
  return isRefusal(error, "RATE_LIMITED", "UNAVAILABLE");
}
