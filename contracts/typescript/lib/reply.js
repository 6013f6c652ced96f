export const emptyReply = (turnId = "") => ({ turnId, traceId: "", state: "RUNNING", last: 0, draft: "", commands: [] });
const endings = { turn_completed: "COMPLETED", turn_failed: "FAILED", turn_cancelled: "CANCELLED" };
/** Takes in the next frame. It refuses a gap or a repeat, and skips a kind that it does not know. */
export function withFrame(reply, frame) {
    if (frame.id !== reply.last + 1)
        throw new Error(`frame ${frame.id} came after frame ${reply.last}`);
    return { ...reply, ...change(reply, frame), last: frame.id };
}
function change(reply, frame) {
    switch (frame.kind) {
        case "turn_started":
            return { turnId: frame.turnId, traceId: frame.traceId };
        case "message_delta":
            return { draft: reply.draft + frame.text };
        case "command_prepared":
        case "command_updated":
            return { commands: [...reply.commands, dataOf(frame)] };
        case "semantic_result":
            return { result: dataOf(frame) };
        case "presentation":
            return { presentation: dataOf(frame) };
        case "turn_completed":
        case "turn_failed":
        case "turn_cancelled":
            return { state: endings[frame.kind], usage: frame.usage, error: frame.code ? { code: frame.code, message: frame.message } : undefined };
        default:
            return {};
    }
}
const dataOf = ({ kind, id, ...data }) => data;
/** Returns a turn, as a query or the history gives it, in the form that frames build. */
export function replyOf({ turnId, traceId, state, lastEventId, text, semanticResult, commands, error }) {
    return { turnId, traceId, state, last: lastEventId, draft: semanticResult ? "" : text, result: semanticResult, commands, error };
}
/**
 * Whether a result's text gives all of its candidates. A result names the current list even when it speaks of
 * something else, so only one that reads it out counts as seen.
 */
export function readsOut(result) {
    return Boolean(result?.resultVersion && (result.candidates ?? []).every(({ label }) => result.text.includes(label)));
}
