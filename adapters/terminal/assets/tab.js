/**
 * What outlives a reload, and not the tab. Tokens are not among it: they stay in memory.
 * @typedef {object} Kept
 * @property {string} [key] signs the tab in
 * @property {string} [conversationId]
 * @property {{key: string, said: string, request: import("./lib/index.js").TurnRequest}} [pending] an input whose turn is not known yet
 * @property {string} [typed]
 * @property {"en" | "zh"} [language]
 * @property {boolean} [textOnly]
 */

/** @type {Kept} */
export const kept = JSON.parse(sessionStorage.getItem("terminal") ?? "{}");

/** @param {Kept} change */
export function keep(change) {
  sessionStorage.setItem("terminal", JSON.stringify(Object.assign(kept, change)));
}

/** Takes a link's key out of the address bar. A new key is a new demo, which has none of the old one's conversations. */
export function takeKey() {
  const key = location.hash.slice(1);
  if (key && key !== kept.key) keep({ key, conversationId: undefined, pending: undefined });
  history.replaceState(null, "", location.pathname);
}
