/** @import { Words } from "./words.js" */
import { byId, make, patch, setText } from "./dom.js";
import { answerOf, drawExchanges, noteOn } from "./exchange.js";
import { Interrupted, Refusal, readsOut } from "./lib/index.js";
import { keep, kept, takeKey } from "./tab.js";
import { Visit } from "./visit.js";
import { languages } from "./words.js";

const input = /** @type {HTMLInputElement} */ (byId("words"));
const scroller = /** @type {HTMLElement} */ (document.querySelector("main"));
const visit = new Visit(draw);
const language = () => kept.language ?? (navigator.language.startsWith("zh") ? "zh" : "en");
/** What a screen reader was last told of each exchange and command. */
const announced = new Map();

function draw() {
  const words = languages[language()];
  drawFrame(words);
  patch(byId("exchanges"), drawExchanges({ visit, words, language: language(), textOnly: Boolean(kept.textOnly) }));
  announce(words);
}

/** @param {Words} words */
function drawFrame(words) {
  const { line, trouble } = visit;
  document.documentElement.lang = language();
  document.title = `${words.title} · Countersign`;
  document.body.classList.toggle("text-only", Boolean(kept.textOnly));
  for (const element of document.querySelectorAll("[data-word]")) setText(element, words[/** @type {keyof Words} */ (element.getAttribute("data-word"))]);
  input.placeholder = words.placeholder;
  setText(byId("user"), visit.session.user);
  setText(byId("language"), words.other);
  byId("language").lang = language() === "zh" ? "en" : "zh";
  byId("text-only").ariaChecked = String(Boolean(kept.textOnly));
  byId("drop").ariaPressed = String(line.armed);
  byId("send").ariaDisabled = String(!visit.ready);
  byId("restart").ariaDisabled = String(visit.busy);
  byId("welcome").hidden = visit.exchanges.length > 0 || !visit.ready;
  setText(byId("line"), trouble ? "" : line.down ? words.down : line.armed ? words.armed : "");
  byId("trouble").hidden = !trouble;
  setText(/** @type {Element} */ (byId("trouble").firstElementChild), trouble ? explain(trouble, words) : "");
}

/** @type {(trouble: unknown, words: Words) => string} */
function explain(trouble, words) {
  const cause = trouble instanceof Interrupted ? trouble.cause : trouble;
  if (!(cause instanceof Refusal) || cause.code === "UNAVAILABLE") return words.unreachable;
  return cause.code === "UNAUTHENTICATED" ? words.signedOut : `${words.refused} ${cause.problem.detail}`;
}

/** Speaks the latest answer and each change in an open command, once. Drafts are unchecked, and are never spoken. */
function announce(/** @type {Words} */ words) {
  const say = (/** @type {unknown} */ about, /** @type {unknown} */ version, /** @type {string} */ text) => {
    if (announced.get(about) !== version) byId("announcements").append(make("p", {}, text));
    announced.set(about, version);
  };
  const last = visit.exchanges.at(-1);
  if (last && answerOf(last, words)) say(last, true, answerOf(last, words));
  for (const command of visit.commands.values()) {
    const { commandId, risk, state, summary } = command;
    if (risk === "L2" && (announced.has(commandId) || state === "PREPARED" || state === "UNKNOWN")) {
      say(commandId, state, [words[state], summary, noteOn(command, words)].filter(Boolean).join(". "));
    }
  }
}

/** The last list that was drawn, and the waiting command only if its summary is in view. */
function seen() {
  const waiting = [...document.querySelectorAll("[data-digest]")].at(-1);
  const summary = waiting?.querySelector(".summary")?.getBoundingClientRect();
  const view = scroller.getBoundingClientRect();
  return {
    resultVersion: visit.exchanges.findLast((e) => readsOut(e.reply?.result))?.reply?.result?.resultVersion,
    digest: summary && summary.bottom > view.top && summary.top < view.bottom ? waiting?.getAttribute("data-digest") ?? undefined : undefined,
  };
}

/** Focus goes to the message box, and never to a button that a repeated Enter would press. On a touch screen that would open a keyboard. */
function begun() {
  if (!matchMedia("(pointer: coarse)").matches) input.focus();
  scroller.scrollTop = 0;
}

/** @param {string} text */
function say(text) {
  void visit.send(text, { text, seen: seen() });
  begun();
}

/** @param {HTMLElement} button */
function press({ dataset: { act, id = "", list: ref } }) {
  const list = visit.exchanges.findLast((e) => e.reply?.result?.resultRef === ref)?.reply?.result;
  const candidate = list?.candidates?.find((c) => c.candidateId === id);
  const command = visit.commands.get(id);
  if (act === "tap" && list && candidate) void visit.tap(list, candidate);
  else if (command) void visit.decide(command, act === "confirm");
  begun();
}

/** @type {(id: string, handle: (button: HTMLElement) => void) => void} */
function onPress(id, handle) {
  byId(id).addEventListener("click", ({ target, detail: clicks }) => {
    const button = /** @type {Element} */ (target).closest("button");
    // The second half of a double click could land on a confirm button that has just appeared.
    if (button && button.ariaDisabled !== "true" && (clicks < 2 || !button.dataset.act)) handle(button);
    draw();
  });
}

onPress("exchanges", press);
onPress("suggestions", (button) => say(button.innerText));
onPress("language", () => keep({ language: language() === "zh" ? "en" : "zh" }));
onPress("text-only", () => keep({ textOnly: !kept.textOnly }));
onPress("drop", () => visit.drop());
onPress("restart", () => visit.restart());
onPress("retry", () => visit.open());
input.addEventListener("input", () => keep({ typed: input.value }));
byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  if (!visit.ready || !input.value.trim()) return;
  say(input.value.trim());
  keep({ typed: (input.value = "") });
});
addEventListener("hashchange", () => location.reload());
setInterval(() => document.querySelector(".countdown") && draw(), 500);

takeKey();
input.value = kept.typed ?? "";
void visit.open();
