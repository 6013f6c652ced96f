import type { Settings } from "./wire.js";
/** Paces the queries that stand in for a stream, or wait for an outcome. */
export declare const pollEveryMs = 500;
/** Returns an idempotency key. Unlike randomUUID, it works on a page that is not served over TLS. */
export declare function newKey(): string;
/** Waits, but no longer than until the signal is aborted. The next request then throws. */
export declare function pause(ms: number, signal?: AbortSignal): Promise<void>;
/** The attempts of one request. */
export declare class Attempts {
    #private;
    readonly settings: Settings;
    readonly key?: string | undefined;
    readonly signal?: AbortSignal | undefined;
    /** Those since the last progress. The first of them sets the deadline. */
    failures: number;
    constructor(settings: Settings, key?: string | undefined, signal?: AbortSignal | undefined);
    progress(): void;
    /** Returns once it is time for the next attempt, or throws the error to give up with. */
    wait(cause: unknown): Promise<void>;
}
