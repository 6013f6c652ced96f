import type { CallRequest, Command, Conversation, PrepareRequest, Routes, TurnRequest } from "../api.js";
import { isPassing } from "./errors.js";
import { type Frame, type Reply, emptyReply, replyOf, withFrame } from "./reply.js";
import { Attempts, newKey, pause, pollEveryMs } from "./retry.js";
import { type Sending, type Settings, Wire } from "./wire.js";

export interface Keyed extends Pick<Sending, "headers" | "signal"> {
  /** A new one by default. Store one before the request to outlive a restart, or take it from an Interrupted. */
  key?: string;
}

export interface Watching extends Pick<Sending, "signal"> {
  /** Called each time the reply grows. */
  show?: (reply: Reply) => void;
}

type Route = keyof Routes;
type Parts<R extends Route> = Sending & { body?: Routes[R]["body"] };

/** How many attempts in a row may bring no frame before queries stand in for the stream. */
const maxResumes = 2;
/** Routes that take no key, and for which a repeat changes nothing. */
const repeatable: string[] = [
  "POST /v2/tools/{name}/calls", "POST /v2/commands/{id}/reject", "POST /v2/conversations/{id}/choices", "POST /v2/turns/{id}/cancel",
] satisfies Route[];
const keyed: string[] = ["POST /v2/commands", "POST /v2/commands/{id}/confirm", "POST /v2/commands/{id}/undo"] satisfies Route[];

/** Whether the write may have been sent, and has no outcome yet. */
export const isUnsettled = ({ state }: Command) => state === "CONFIRMED" || state === "EXECUTING" || state === "UNKNOWN";

/** Calls the API under one credential. It makes idempotency keys, repeats what is safe to repeat, and resumes streams. */
export class Client {
  readonly #settings: Settings;
  readonly #wire: Wire;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#wire = new Wire(settings);
  }

  /** Calls any route that answers in JSON. One that is not safe to repeat is tried once. */
  async request<R extends Route>(route: R, parts: Parts<R> = {}): Promise<Routes[R]["answer"]> {
    const key = keyed.includes(route) ? parts.key || newKey() : undefined;
    const attempts = new Attempts(this.#settings, key, parts.signal);
    for (;;) {
      try {
        return (await this.#wire.json(route, { ...parts, key })) as Routes[R]["answer"];
      } catch (error) {
        if (!key && !route.startsWith("GET ") && !repeatable.includes(route)) throw error;
        await attempts.wait(error);
      }
    }
  }

  /** Runs an L0 tool. */
  call(tool: string, body: CallRequest = {}) {
    return this.request("POST /v2/tools/{name}/calls", { id: tool, body });
  }

  /** Makes one command, however often the request has to be sent. */
  prepare(body: PrepareRequest, options: Keyed = {}) {
    return this.request("POST /v2/commands", { ...options, body });
  }

  /** Consents to the command that the user was shown. A second press, or one after a restart, is the same request. */
  confirm({ commandId: id, digest = "" }: Command, options: Omit<Keyed, "key"> = {}) {
    return this.request("POST /v2/commands/{id}/confirm", { ...options, id, body: { digest }, key: `confirm:${id}` });
  }

  reject(commandId: string, reason?: string) {
    return this.request("POST /v2/commands/{id}/reject", { id: commandId, body: { reason } });
  }

  /** Returns the command that reverses one that succeeded. */
  undo(commandId: string, options: Keyed = {}) {
    return this.request("POST /v2/commands/{id}/undo", { ...options, id: commandId });
  }

  /** Waits while a command is running or UNKNOWN. That can take an operator, so give it a signal. */
  async settle(command: Command, signal?: AbortSignal): Promise<Command> {
    while (isUnsettled(command)) {
      await pause(pollEveryMs, signal);
      command = await this.request("GET /v2/commands/{id}", { id: command.commandId, signal });
    }
    return command;
  }

  openConversation(agent: string) {
    return this.request("POST /v2/conversations", { body: { agent } });
  }

  /** Sends one input, and returns the reply once its turn has ended. */
  say(conversationId: string, body: TurnRequest, { show, ...options }: Keyed & Watching = {}): Promise<Reply> {
    const key = options.key || newKey();
    // A repeat must be the same request, whatever the caller has done with its object since.
    const start = { ...options, id: conversationId, body: structuredClone(body), key };
    return this.#attend(emptyReply(), { show, signal: options.signal }, start);
  }

  /** As say, for a turn that has been started already. It begins at the first frame. */
  follow(turnId: string, watching: Watching = {}): Promise<Reply> {
    return this.#attend(emptyReply(turnId), watching);
  }

  /** Picks a conversation up after a restart. It follows a turn that is still running, and returns all there is to show. */
  async recover(conversationId: string, watching: Watching = {}): Promise<Conversation> {
    for (;;) {
      const now = await this.request("GET /v2/conversations/{id}", { id: conversationId, signal: watching.signal });
      if (now.latestTurn?.state !== "RUNNING") return now;
      await this.follow(now.latestTurn.turnId, watching);
    }
  }

  async #attend(reply: Reply, { show, signal }: Watching, start?: Sending): Promise<Reply> {
    const attempts = new Attempts(this.#settings, start?.key, signal);
    const grow = (next: Reply) => {
      attempts.progress();
      reply = next;
      show?.(reply);
      return reply.state !== "RUNNING";
    };
    for (;;) {
      let failure: unknown = new Error("the stream ended before its turn");
      try {
        for await (const frame of this.#frames(reply, signal, start)) if (grow(withFrame(reply, frame))) return reply;
      } catch (error) {
        failure = error;
      }
      try {
        if (!reply.turnId || (isPassing(failure) && attempts.failures < maxResumes)) throw failure;
        const turn = await this.#wire.json("GET /v2/turns/{id}", { id: reply.turnId, signal });
        if (grow({ ...reply, ...replyOf(turn as Routes["GET /v2/turns/{id}"]["answer"]) })) return reply;
        await pause(pollEveryMs, signal);
      } catch (error) {
        await attempts.wait(error);
      }
    }
  }

  /** Sends the input only until the turn is known, so that not even a restored database gets it twice. */
  #frames({ turnId, last }: Reply, signal?: AbortSignal, start?: Sending): AsyncGenerator<Frame> {
    if (start && !turnId) return this.#wire.frames("POST /v2/conversations/{id}/turns", start);
    return this.#wire.frames("GET /v2/turns/{id}/events", { id: turnId, signal, headers: { "Last-Event-ID": String(last) } });
  }
}
