export { Client, isUnsettled } from "./client.js";
export { Interrupted, Refusal, Unanswered } from "./errors.js";
export { readsOut, replyOf } from "./reply.js";
export { newKey } from "./retry.js";
