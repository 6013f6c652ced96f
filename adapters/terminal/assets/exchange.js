/** @import { Command, Reply, SemanticResult } from "./lib/index.js" */
/** @import { Exchange, Visit } from "./visit.js" */
/** @import { Words } from "./words.js" */
import { make } from "./dom.js";
import { isUnsettled, readsOut } from "./lib/index.js";

/** @typedef {{visit: Visit, words: Words, language: string, textOnly: boolean}} Scene */

/** @type {(scene: Scene) => HTMLElement[]} */
export function drawExchanges(scene) {
  const { exchanges, commands } = scene.visit;
  const shown = [...commands.values()].filter(({ risk }) => risk === "L2");
  const places = shown.map(({ commandId }) => exchanges.findLast((e) => e.reply?.commands.some((c) => c.commandId === commandId)) ?? exchanges.at(-1));
  return exchanges.map((exchange) => drawExchange(scene, exchange, shown.filter((_, i) => places[i] === exchange)));
}

/** @type {(scene: Scene, exchange: Exchange, commands: Command[]) => HTMLElement} */
function drawExchange(scene, exchange, commands) {
  const { words } = scene;
  const { said, reply } = exchange;
  const list = readsOut(reply?.result) ? reply?.result : undefined;
  const tiled = Boolean(list?.candidates?.length) && !scene.textOnly;
  const answer = answerOf(exchange, words);
  return make("li", {},
    make("p", { class: "said" }, make("span", { class: "unseen" }, words.you), said),
    make("p", { class: answer ? "answer" : "answer draft" }, make("span", { class: "unseen" }, words.agent),
      layOut(answer, reply, scene.textOnly) || reply?.draft || words.thinking),
    list && tiled && drawTiles(scene, list, reply?.presentation?.view),
    ...commands.map((command) => drawCommand(scene, command)),
    reply && drawFootnote(scene, reply, Boolean(exchange.resumed)));
}

/** Returns the last word on an exchange, or "" while there is none. */
export function answerOf(/** @type {Exchange} */ { reply, refusal }, /** @type {Words} */ words) {
  if (refusal) return refusal.code.startsWith("RESULT_") ? words.stale : `${words.refused} ${refusal.problem.detail}`;
  if (!reply || (reply.state === "RUNNING" && !reply.result)) return "";
  return reply.result?.text || reply.error?.message || words.stopped;
}

/**
 * Where the text gives a candidate or asks for consent in the engine's usual words, that gets a line of its own, or is
 * left to its tile or panel.
 * @type {(text: string, reply: Reply | undefined, textOnly: boolean) => string}
 */
function layOut(text, reply, textOnly) {
  const candidates = readsOut(reply?.result) ? reply?.result?.candidates ?? [] : [];
  const parts = [
    ...candidates.flatMap(({ label }, i) => [`${i + 1}. ${label}.`, `第${i + 1}个：${label}。`]),
    ...(reply?.commands ?? []).flatMap(({ summary }) => [`Please confirm: ${summary}. Say "confirm" or "cancel".`, `请确认：${summary}。请说“确认”或“取消”。`]),
  ];
  const lines = parts.reduce((rest, part) => rest.replace(part, () => (textOnly ? `\n${part}\n` : "")), text).split("\n");
  return lines.map((line) => line.trim().replace(/ +/g, " ")).filter(Boolean).join("\n") || text;
}

/** @type {(scene: Scene, list: SemanticResult, view: any) => HTMLElement} */
function drawTiles({ visit, words, language }, { resultRef, candidates = [] }, view) {
  const task = visit.conversation?.tasks?.find((t) => t.resultRef === resultRef);
  const newest = visit.exchanges.findLast((e) => readsOut(e.reply?.result))?.reply?.result?.resultRef === resultRef;
  const open = newest && task?.state !== "COMPLETED";
  return make("div", { class: open ? "tiles" : "tiles closed", role: "group", "aria-label": words.options }, ...candidates.map((candidate, i) => {
    const row = view?.type === "slots" && view.rows.find((/** @type {{candidateId: string}} */ r) => r.candidateId === candidate.candidateId);
    const chosen = task?.choice?.candidateId === candidate.candidateId;
    return make("button", {
      type: "button", class: chosen ? "tile chosen" : "tile", "data-act": "tap", "data-list": resultRef, "data-id": candidate.candidateId,
      disabled: open ? undefined : "", "aria-disabled": !visit.ready,
    },
    make("span", { class: "number" }, String(i + 1)),
    row && make("strong", {}, String(row.doctor)),
    row && make("span", { class: "when" }, `${dayOf(row.date, language)} · ${row.time}`),
    make("span", { class: "label" }, row ? postOf(candidate.data, language) : candidate.label),
    chosen && make("span", { class: "mark" }, words.chosen));
  }));
}

/** @type {(slot: any, language: string) => string} */
const postOf = (slot, language) => (language === "zh" ? `${slot.departmentZh} · ${slot.titleZh}` : `${slot.title.replace("_", " ")} physician · ${slot.department}`);

/** @type {(date: string, language: string) => string} */
const dayOf = (date, language) => new Date(date).toLocaleDateString(language, { weekday: "short", month: "short", day: "numeric", timeZone: "UTC" });

/** @type {(scene: Scene, command: Command) => HTMLElement} */
function drawCommand(scene, command) {
  const { visit, words } = scene;
  const { commandId, state, digest } = command;
  const waits = state === "PREPARED";
  const button = (/** @type {"confirm" | "cancel"} */ act) =>
    make("button", { type: "button", class: act === "confirm" ? "primary" : undefined, "data-act": act, "data-id": commandId, "aria-disabled": !visit.ready }, words[act]);
  return make("section", { class: isUnsettled(command) ? "command unsettled" : "command", "data-id": commandId, "data-state": state, "data-digest": waits ? digest : undefined },
    make("h2", {}, words[state]),
    make("p", { class: "summary" }, command.summary),
    noteOn(command, words) && make("p", { class: "note" }, noteOn(command, words)),
    waits && drawCountdown(scene, command),
    waits && !scene.textOnly && make("div", { class: "choices" }, button("confirm"), button("cancel")));
}

/** @type {(command: Command, words: Words) => string | undefined} */
export const noteOn = ({ state, error }, words) => (state === "UNKNOWN" ? words.doubt : state === "FAILED" ? error?.message : undefined);

/** @type {(scene: Scene, command: Command) => HTMLElement} */
function drawCountdown({ visit, words }, { createdAt, expiresAt }) {
  const end = Date.parse(expiresAt);
  const seconds = Math.max(0, Math.floor((end - Date.now() + visit.session.clockAheadMs) / 1000));
  return make("div", { class: "countdown" },
    make("progress", { max: Math.ceil((end - Date.parse(createdAt)) / 1000), value: seconds, "aria-hidden": true }),
    make("p", { role: "timer" }, `${words.left} `, make("b", {}, `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`)));
}

/** The link signs in to the console through its fragment, which a browser sends to no server. */
function drawFootnote(/** @type {Scene} */ { visit, words }, /** @type {Reply} */ { traceId, state }, /** @type {boolean} */ resumed) {
  const href = `/console/sign-in?next=/console/traces/${encodeURIComponent(traceId)}#${visit.session.analystToken}`;
  return make("p", { class: "footnote" },
    make("a", { class: "trace", href, target: "_blank", rel: "noreferrer" }, words.trace, make("span", { class: "unseen" }, words.newTab)),
    resumed && state === "COMPLETED" && make("span", { class: "resumed" }, words.resumed));
}
