import type { CallRequest, Command, Conversation, PrepareRequest, Routes, TurnRequest } from "../api.js";
import { type Reply } from "./reply.js";
import { type Sending, type Settings } from "./wire.js";
export interface Keyed extends Pick<Sending, "headers" | "signal"> {
    /** A new one by default. Store one before the request to outlive a restart, or take it from an Interrupted. */
    key?: string;
}
export interface Watching extends Pick<Sending, "signal"> {
    /** Called each time the reply grows. */
    show?: (reply: Reply) => void;
}
type Route = keyof Routes;
type Parts<R extends Route> = Sending & {
    body?: Routes[R]["body"];
};
/** Whether the write may have been sent, and has no outcome yet. */
export declare const isUnsettled: ({ state }: Command) => boolean;
/** Calls the API under one credential. It makes idempotency keys, repeats what is safe to repeat, and resumes streams. */
export declare class Client {
    #private;
    constructor(settings: Settings);
    /** Calls any route that answers in JSON. One that is not safe to repeat is tried once. */
    request<R extends Route>(route: R, parts?: Parts<R>): Promise<Routes[R]["answer"]>;
    /** Runs an L0 tool. */
    call(tool: string, body?: CallRequest): Promise<import("../api.js").CallResult>;
    /** Makes one command, however often the request has to be sent. */
    prepare(body: PrepareRequest, options?: Keyed): Promise<Command>;
    /** Consents to the command that the user was shown. A second press, or one after a restart, is the same request. */
    confirm({ commandId: id, digest }: Command, options?: Omit<Keyed, "key">): Promise<Command>;
    reject(commandId: string, reason?: string): Promise<Command>;
    /** Returns the command that reverses one that succeeded. */
    undo(commandId: string, options?: Keyed): Promise<Command>;
    /** Waits while a command is running or UNKNOWN. That can take an operator, so give it a signal. */
    settle(command: Command, signal?: AbortSignal): Promise<Command>;
    openConversation(agent: string): Promise<Conversation>;
    /** Sends one input, and returns the reply once its turn has ended. */
    say(conversationId: string, body: TurnRequest, { show, ...options }?: Keyed & Watching): Promise<Reply>;
    /** As say, for a turn that has been started already. It begins at the first frame. */
    follow(turnId: string, watching?: Watching): Promise<Reply>;
    /** Picks a conversation up after a restart. It follows a turn that is still running, and returns all there is to show. */
    recover(conversationId: string, watching?: Watching): Promise<Conversation>;
}
export {};
