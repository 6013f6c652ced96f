export type * from "../api.js";
export { Client, type Keyed, type Watching, isUnsettled } from "./client.js";
export { Interrupted, Refusal, Unanswered } from "./errors.js";
export { type Reply, readsOut, replyOf } from "./reply.js";
export { newKey } from "./retry.js";
export type { Settings } from "./wire.js";
