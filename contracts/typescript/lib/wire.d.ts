import type { Frame } from "./reply.js";
export interface Settings {
    /** The engine's address, such as http://127.0.0.1:8080. */
    url: string;
    /** A user's token or, on a server only, a client's secret. Without it, the first comes from renew. */
    credential?: string;
    /** Returns a new token when the engine refuses the present one. Throw a Refusal if there will be none. */
    renew?: () => Promise<string>;
    /** How long to go on trying without progress. A minute by default. */
    patienceMs?: number;
    /** How long an answer may stall before its connection counts as lost. 10 seconds by default. */
    silenceMs?: number;
    /** Told of each failure that will be tried again, and how many there have been in a row. */
    onRetry?: (cause: Error, failures: number) => void;
    fetch?: (url: string, init: RequestInit) => Promise<Response>;
}
export interface Sending {
    /** What goes in the braces of the route's path. */
    id?: string;
    query?: Record<string, string | number | undefined>;
    body?: unknown;
    key?: string;
    headers?: Record<string, string>;
    signal?: AbortSignal;
}
/** Makes single attempts. It repeats one only under a renewed token, after a refusal which shows that nothing was done. */
export declare class Wire {
    #private;
    constructor(settings: Settings);
    json(route: string, sending: Sending): Promise<unknown>;
    frames(route: string, sending: Sending): AsyncGenerator<Frame>;
}
