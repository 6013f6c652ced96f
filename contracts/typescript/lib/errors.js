/** The engine's own answer that it did not, or cannot now, do as asked. */
export class Refusal extends Error {
    problem;
    retryAfterMs;
    name = "Refusal";
    code;
    constructor(problem, retryAfterMs = 0) {
        super(`${problem.code}: ${problem.detail}`);
        this.problem = problem;
        this.retryAfterMs = retryAfterMs;
        this.code = problem.code;
    }
}
/** No whole answer came from the engine. It has a status if something else answered, such as a proxy. */
export class Unanswered extends Error {
    status;
    retryAfterMs;
    name = "Unanswered";
    constructor(message, status, retryAfterMs = 0, options) {
        super(message, options);
        this.status = status;
        this.retryAfterMs = retryAfterMs;
    }
}
/** A request that may have been recorded. Send it again only with this key, which finds out. */
export class Interrupted extends Error {
    key;
    name = "Interrupted";
    constructor(key, cause) {
        super("the request may have been recorded, but no answer says so", { cause });
        this.key = key;
    }
}
export const lost = (cause) => new Unanswered("the connection was lost", undefined, 0, { cause });
export const isRefusal = (error, ...codes) => error instanceof Refusal && codes.includes(error.code);
/** What a proxy answers while it cannot reach the engine. */
const passingStatuses = [408, 429, 502, 503, 504];
/** Whether the same request may fare better later. */
export function isPassing(error) {
    if (error instanceof Unanswered)
        return error.status === undefined || passingStatuses.includes(error.status);
    return isRefusal(error, "RATE_LIMITED", "UNAVAILABLE");
}
