import type { Problem } from "../api.js";
/** The engine's own answer that it did not, or cannot now, do as asked. */
export declare class Refusal extends Error {
    readonly problem: Problem;
    readonly retryAfterMs: number;
    name: string;
    readonly code: Problem["code"];
    constructor(problem: Problem, retryAfterMs?: number);
}
/** No whole answer came from the engine. It has a status if something else answered, such as a proxy. */
export declare class Unanswered extends Error {
    readonly status?: number | undefined;
    readonly retryAfterMs: number;
    name: string;
    constructor(message: string, status?: number | undefined, retryAfterMs?: number, options?: ErrorOptions);
}
/** A request that may have been recorded. Send it again only with this key, which finds out. */
export declare class Interrupted extends Error {
    readonly key: string;
    name: string;
    constructor(key: string, cause: unknown);
}
export declare const lost: (cause: unknown) => Unanswered;
export declare const isRefusal: (error: unknown, ...codes: Problem["code"][]) => boolean;
/** Whether the same request may fare better later. */
export declare function isPassing(error: unknown): error is Refusal | Unanswered;
