import { Interrupted, Refusal, isPassing, isRefusal } from "./errors.js";
const firstPauseMs = 250;
const maxDoublings = 4;
/** Paces the queries that stand in for a stream, or wait for an outcome. */
export const pollEveryMs = 500;
/** Returns an idempotency key. Unlike randomUUID, it works on a page that is not served over TLS. */
export function newKey() {
    return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
/** Waits, but no longer than until the signal is aborted. The next request then throws. */
export function pause(ms, signal) {
    return new Promise((resolve) => {
        const end = () => {
            clearTimeout(timer);
            signal?.removeEventListener("abort", end);
            resolve();
        };
        const timer = setTimeout(end, signal?.aborted ? 0 : ms);
        signal?.addEventListener("abort", end);
    });
}
/** The attempts of one request. */
export class Attempts {
    settings;
    key;
    signal;
    /** Those since the last progress. The first of them sets the deadline. */
    failures = 0;
    #deadline = 0;
    /** An earlier attempt may have been recorded. */
    #arrived = false;
    constructor(settings, key, signal) {
        this.settings = settings;
        this.key = key;
        this.signal = signal;
    }
    progress() {
        this.failures = 0;
        this.#arrived = true;
    }
    /** Returns once it is time for the next attempt, or throws the error to give up with. */
    async wait(cause) {
        if (this.failures === 0)
            this.#deadline = performance.now() + (this.settings.patienceMs ?? 60_000);
        if (!isPassing(cause))
            throw this.#giveUp(cause);
        const backoff = firstPauseMs << Math.min(this.failures, maxDoublings);
        const delay = Math.max(cause.retryAfterMs, (backoff * (1 + Math.random())) / 2);
        if (performance.now() + delay > this.#deadline)
            throw this.#giveUp(cause);
        this.failures++;
        this.#arrived ||= !isRefusal(cause, "RATE_LIMITED");
        this.settings.onRetry?.(cause, this.failures);
        await pause(delay, this.signal);
    }
    /** Lets a refusal stand, unless it was made at the door and so says nothing of an earlier attempt. */
    #giveUp(cause) {
        const refused = cause instanceof Refusal && cause.problem.status < 500;
        const atTheDoor = isRefusal(cause, "UNAUTHENTICATED", "FORBIDDEN", "RATE_LIMITED");
        return !this.key || (refused && !(this.#arrived && atTheDoor)) ? cause : new Interrupted(this.key, cause);
    }
}
