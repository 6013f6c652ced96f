/** @import { Candidate, Command, Conversation, Reply, SemanticResult, TurnRequest } from "./lib/index.js" */
import { Client, Refusal, isUnsettled, newKey, readsOut, replyOf } from "./lib/index.js";
import { Line } from "./line.js";
import { keep, kept } from "./tab.js";

/** @typedef {{said: string, reply?: Reply, refusal?: Refusal, resumed?: boolean}} Exchange */

const pollEveryMs = 1000;

/** One user's talk with the agent, with no screen. Retrying and resuming are the client's. */
export class Visit {
  /** @type {Exchange[]} */
  exchanges = [];
  /** @type {Map<string, Command>} */
  commands = new Map();
  /** @type {Conversation | undefined} */
  conversation;
  session = { agent: "", user: "", analystToken: "", clockAheadMs: 0 };
  busy = false;
  /** @type {unknown} What ended the last action, if it failed. */
  trouble;
  #watch = new AbortController();

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
    this.line = new Line(changed);
    this.client = new Client({ url: location.origin, fetch: this.line.fetch, renew: () => this.#signIn(), onRetry: () => this.#lose() });
  }

  /** After a failure, only opening again finds out where things stand. */
  get ready() {
    return !this.busy && !this.trouble;
  }

  get answering() {
    const last = this.exchanges.at(-1);
    return this.busy && last && !last.refusal && (last.reply?.state ?? "RUNNING") === "RUNNING";
  }

  /** Shows the tab's conversation as it stands, and finishes whatever was under way. */
  open() {
    return this.#act(async () => {
      if (!this.session.agent) await this.#signIn();
      await this.#loadHistory();
      const last = this.exchanges.at(-1);
      if (kept.pending) await this.#deliver(kept.pending);
      else if (last?.reply?.state === "RUNNING") await this.client.follow(last.reply.turnId, { show: (reply) => this.#show(last, reply) });
    });
  }

  /** Lets go of what is held for a confirmation that will never come. */
  restart() {
    return this.#act(async () => {
      const waiting = [...this.commands.values()].filter(({ state }) => state === "PREPARED");
      for (const { commandId } of waiting) await this.client.reject(commandId).catch(unlessSettled);
      keep({ conversationId: undefined, pending: undefined });
      await this.#loadHistory();
    });
  }

  /** @type {(said: string, request: TurnRequest) => Promise<void>} */
  send(said, request) {
    return this.#act(() => {
      const pending = { key: newKey(), said, request: { ...request, capabilities: { presentation: !kept.textOnly } } };
      keep({ pending });
      return this.#deliver(pending);
    });
  }

  /** @type {(command: Command, consents: boolean) => Promise<void>} */
  decide(command, consents) {
    return this.#act(async () => {
      const decided = await (consents ? this.client.confirm(command) : this.client.reject(command.commandId)).catch(unlessSettled);
      if (decided) this.commands.set(decided.commandId, decided);
    });
  }

  /** @type {(list: SemanticResult, candidate: Candidate) => Promise<void>} */
  tap({ resultRef = "", resultVersion = 0 }, { candidateId, label }) {
    return this.send(label, { interaction: { resultRef, resultVersion, candidateId } });
  }

  /** Cuts the answer that is coming, or else the next one. */
  drop() {
    if (this.answering) this.line.cut();
    else this.line.armed = !this.line.armed;
    this.changed();
  }

  async #signIn() {
    const response = await fetch("session", { method: "POST", headers: { Authorization: `Bearer ${kept.key}` } });
    const answer = await response.json();
    if (!response.ok) throw new Refusal(answer);
    const { token, now, ...session } = answer;
    this.session = { ...session, clockAheadMs: Date.now() - Date.parse(now) };
    return token;
  }

  #lose() {
    const last = this.exchanges.at(-1);
    if (last && this.answering) last.resumed = true;
    this.line.report(true);
  }

  async #loadHistory() {
    const id = kept.conversationId;
    const turns = id ? (await this.client.request("GET /v2/conversations/{id}/turns", { id, query: { limit: 100 } })).items.reverse() : [];
    this.exchanges = turns.map((turn) => {
      const tap = turn.input.interaction;
      const list = turns.find((earlier) => earlier.semanticResult?.resultRef === tap?.resultRef)?.semanticResult;
      return { said: turn.input.text ?? list?.candidates?.find((c) => c.candidateId === tap?.candidateId)?.label ?? "…", reply: replyOf(turn) };
    });
    this.conversation = undefined;
    this.commands = new Map(turns.flatMap((turn) => turn.commands).map((command) => [command.commandId, command]));
    // Only frames carry a presentation.
    for (const { reply } of this.exchanges) {
      if (reply?.state === "COMPLETED" && readsOut(reply.result)) reply.presentation = (await this.client.follow(reply.turnId)).presentation;
    }
    this.changed();
  }

  /** @param {NonNullable<typeof kept.pending>} pending */
  async #deliver({ key, said, request }) {
    /** @type {Exchange} */
    const exchange = { said };
    this.exchanges.push(exchange);
    this.changed();
    const id = kept.conversationId ?? (await this.client.openConversation(this.session.agent)).conversationId;
    keep({ conversationId: id });
    try {
      await this.client.say(id, request, { key, show: (reply) => this.#show(exchange, reply) });
    } catch (error) {
      if (!(error instanceof Refusal) || error.code === "UNAUTHENTICATED") throw error;
      exchange.refusal = error;
      keep({ pending: undefined });
    }
  }

  /** @type {(exchange: Exchange, reply: Reply) => void} */
  #show(exchange, reply) {
    if (kept.pending) keep({ pending: undefined });
    // An input that was sent again after a reload may be in the history already.
    this.exchanges = this.exchanges.filter((other) => other === exchange || other.reply?.turnId !== reply.turnId);
    exchange.reply = reply;
    for (const command of reply.commands) this.commands.set(command.commandId, command);
    if (this.line.armed && reply.last > 1 && reply.state === "RUNNING") this.line.cut();
    this.changed();
  }

  /** Runs one action at a time, and stops watching meanwhile, so that no older answer can follow a newer one. */
  async #act(/** @type {() => Promise<unknown>} */ action) {
    if (this.busy) return;
    this.#watch.abort();
    const { signal } = (this.#watch = new AbortController());
    this.busy = true;
    this.trouble = undefined;
    this.changed();
    await action().catch((error) => (this.trouble = error));
    this.busy = false;
    this.changed();
    if (!this.trouble) await this.#keepWatch(signal);
  }

  /** No frame tells of a command that expires, or settles after its turn. */
  async #keepWatch(/** @type {AbortSignal} */ signal) {
    try {
      for (let moving = true; moving && kept.conversationId && !signal.aborted; await new Promise((done) => setTimeout(done, pollEveryMs))) {
        const now = await this.client.recover(kept.conversationId, { signal });
        signal.throwIfAborted();
        this.conversation = now;
        for (const command of now.commands ?? []) this.commands.set(command.commandId, command);
        moving = Boolean(now.commands?.some((c) => c.state === "PREPARED" || isUnsettled(c)) || now.tasks?.some((t) => t.state === "HOLDING"));
        this.changed();
      }
    } catch (error) {
      if (!signal.aborted) this.trouble = error;
      this.changed();
    }
  }
}

/** A command that has moved on by itself is no trouble: the conversation will say where it stands. */
function unlessSettled(/** @type {unknown} */ error) {
  if (!(error instanceof Refusal && ["COMMAND_NOT_PENDING", "COMMAND_EXPIRED"].includes(error.code))) throw error;
  return undefined;
}
