import type { Command, Frames, Presentation, SemanticResult, Turn, Usage } from "../api.js";
export type Frame = {
    [Kind in keyof Frames]: Frames[Kind] & {
        kind: Kind;
        id: number;
    };
}[keyof Frames];
/** What a turn has said so far. Each change makes a new one. */
export interface Reply {
    /** Both are empty until the first frame. */
    turnId: string;
    traceId: string;
    state: Turn["state"];
    /** The id of the latest frame. */
    last: number;
    /** The model's words so far, unchecked. The result replaces them. */
    draft: string;
    result?: SemanticResult;
    commands: Command[];
    /** Why the turn failed or was cancelled. */
    error?: {
        code: string;
        message?: string;
    };
    /** These two come only in frames, so a reply that was completed by a query may lack them. */
    presentation?: Presentation;
    usage?: Usage;
}
export declare const emptyReply: (turnId?: string) => Reply;
/** Takes in the next frame. It refuses a gap or a repeat, and skips a kind that it does not know. */
export declare function withFrame(reply: Reply, frame: Frame): Reply;
/** Returns a turn, as a query or the history gives it, in the form that frames build. */
export declare function replyOf({ turnId, traceId, state, lastEventId, text, semanticResult, commands, error }: Turn): Reply;
/**
 * Whether a result's text gives all of its candidates. A result names the current list even when it speaks of
 * something else, so only one that reads it out counts as seen.
 */
export declare function readsOut(result: SemanticResult | undefined): boolean;
