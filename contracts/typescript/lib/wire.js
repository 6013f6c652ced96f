import { Refusal, Unanswered, isRefusal, lost } from "./errors.js";
const ndjson = "application/x-ndjson";
/** How long the engine waits for a command's outcome before it answers. */
const serverWaitMs = 30_000;
/** Makes single attempts. It repeats one only under a renewed token, after a refusal which shows that nothing was done. */
export class Wire {
    #credential;
    #renewing;
    #settings;
    constructor(settings) {
        this.#settings = settings;
        this.#credential = settings.credential;
    }
    async json(route, sending) {
        const answer = await this.#open(route, sending);
        if (answer.response.status === 204)
            return undefined;
        const value = await parse(answer);
        if (value === undefined)
            throw foreign(answer.response);
        return value;
    }
    async *frames(route, sending) {
        const { response, chunks } = await this.#open(route, { ...sending, headers: { ...sending.headers, Accept: ndjson } });
        if (response.status === 204)
            return;
        if (!response.headers.get("Content-Type")?.startsWith(ndjson)) {
            await response.body?.cancel();
            throw foreign(response);
        }
        let partial = "";
        for await (const chunk of chunks) {
            const lines = chunk.split("\n");
            lines[0] = partial + lines[0];
            partial = lines.pop() ?? "";
            for (const line of lines)
                if (line)
                    yield JSON.parse(line);
        }
        throw new Unanswered("the stream was cut before the turn ended");
    }
    async #open(route, sending) {
        if (!this.#credential)
            await this.#renew();
        const used = this.#credential;
        try {
            return await this.#attempt(route, sending);
        }
        catch (error) {
            if (!this.#settings.renew || !isRefusal(error, "UNAUTHENTICATED"))
                throw error;
            // The renewal's refusal must not pass for an answer to the request itself.
            const final = (failure) => failure instanceof Refusal && failure.problem.status < 500 && !isRefusal(failure, "RATE_LIMITED");
            if (this.#credential === used)
                await this.#renew()?.catch((failure) => Promise.reject(final(failure) ? error : failure));
        }
        return this.#attempt(route, sending);
    }
    /** Requests that are refused together share one new token. */
    #renew() {
        return (this.#renewing ??= this.#settings.renew?.()
            .then((token) => void (this.#credential = token), (error) => Promise.reject(error instanceof Refusal ? error : lost(error)))
            .finally(() => (this.#renewing = undefined)));
    }
    async #attempt(route, { id, query, body, key, headers, signal }) {
        const { url, fetch: send = fetch, silenceMs = 10_000 } = this.#settings;
        const [method, template = ""] = route.split(" ");
        const address = new URL(url.replace(/\/+$/, "") + template.replace(/\{\w+\}/, () => encodeURIComponent(id ?? "")));
        for (const [name, value] of Object.entries(query ?? {}))
            if (value !== undefined)
                address.searchParams.set(name, String(value));
        const watchdog = new Watchdog(signal);
        const init = {
            // Following a redirect would turn a POST into a GET, and pass off that answer as its own.
            method, body: JSON.stringify(body), signal: watchdog.signal, redirect: "manual",
            headers: new Headers({
                Authorization: `Bearer ${this.#credential}`, "Content-Type": "application/json", ...(key && { "Idempotency-Key": key }), ...headers,
            }),
        };
        const response = await watchdog.within(serverWaitMs + silenceMs, () => send(address.href, init));
        const answer = { response, chunks: watchdog.read(response, silenceMs) };
        if (response.ok)
            return answer;
        const problem = await parse(answer);
        throw problem?.code && problem.status === response.status ? new Refusal(problem, retryAfterMs(response)) : foreign(response);
    }
}
/** Ends a request whose connection has died without closing. A live stream has heartbeats. */
class Watchdog {
    callers;
    #alarm = new AbortController();
    signal;
    constructor(callers) {
        this.callers = callers;
        this.signal = callers ? AbortSignal.any([callers, this.#alarm.signal]) : this.#alarm.signal;
    }
    async within(ms, step) {
        const timer = setTimeout(() => this.#alarm.abort(), ms);
        try {
            return await step();
        }
        catch (error) {
            this.callers?.throwIfAborted();
            throw lost(error);
        }
        finally {
            clearTimeout(timer);
        }
    }
    async *read(response, silenceMs) {
        const reader = response.body?.getReader();
        const decoder = new TextDecoder();
        try {
            while (reader) {
                const { done, value } = await this.within(silenceMs, () => reader.read());
                if (done)
                    return;
                yield decoder.decode(value, { stream: true });
            }
        }
        finally {
            reader?.cancel().catch(() => { }); // It rejects if the connection has failed, which has been reported.
        }
    }
}
/** Returns undefined for a body that is not JSON. */
async function parse({ chunks }) {
    let text = "";
    for await (const chunk of chunks)
        text += chunk;
    try {
        return JSON.parse(text);
    }
    catch {
        return undefined;
    }
}
function foreign(response) {
    return new Unanswered(`the server answered ${response.status}, which is not a Countersign answer`, response.status, retryAfterMs(response));
}
function retryAfterMs(response) {
    const value = response.headers.get("Retry-After") ?? "";
    return Number(value) * 1000 || Date.parse(value) - Date.now() || 0;
}
