import type { Command, Frames, Presentation, SemanticResult, Turn, Usage } from "../api.js";

export type Frame = { [Kind in keyof Frames]: Frames[Kind] & { kind: Kind; id: number } }[keyof Frames];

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
  error?: { code: string; message?: string };
  /** These two come only in frames, so a reply that was completed by a query may lack them. */
  presentation?: Presentation;
  usage?: Usage;
}

export const emptyReply = (turnId = ""): Reply => ({ turnId, traceId: "", state: "RUNNING", last: 0, draft: "", commands: [] });

const endings = { turn_completed: "COMPLETED", turn_failed: "FAILED", turn_cancelled: "CANCELLED" } as const;

/** Takes in the next frame. It refuses a gap or a repeat, and skips a kind that it does not know. */
export function withFrame(reply: Reply, frame: Frame): Reply {
  if (frame.id !== reply.last + 1) throw new Error(`frame ${frame.id} came after frame ${reply.last}`);
  return { ...reply, ...change(reply, frame), last: frame.id };
}

function change(reply: Reply, frame: Frame): Partial<Reply> {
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

const dataOf = <F extends Frame>({ kind, id, ...data }: F) => data;

/** Returns a turn, as a query or the history gives it, in the form that frames build. */
export function replyOf({ turnId, traceId, state, lastEventId, text, semanticResult, commands, error }: Turn): Reply {
  return { turnId, traceId, state, last: lastEventId, draft: semanticResult ? "" : text, result: semanticResult, commands, error };
}

/**
 * Whether a result's text gives all of its candidates. A result names the current list even when it speaks of
 * something else, so only one that reads it out counts as seen.
 */
export function readsOut(result: SemanticResult | undefined): boolean {
  return Boolean(result?.resultVersion && (result.candidates ?? []).every(({ label }) => result.text.includes(label)));
}
