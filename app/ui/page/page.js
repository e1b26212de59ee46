// Keeps the page in step with glovebench, and sends it what the person does.
import { byId, drawPicture, drawTraces, fill, known, make } from "./input.js";

const KEYS = { e: "space", t: "edit", backspace: "undo", delete: "clear", s: "speak" };
let shown = null;
let chosen = null; // the place of the word to correct; null is the newest

const inQuestion = () => shown?.words.find((each) => each.at === chosen) ?? shown?.words.at(-1);

function act(action, body = "") {
  let word = chosen === null ? "" : `?at=${chosen}`;
  if (action === "edit") {
    const { at, text } = inQuestion() ?? {};
    body = at === undefined ? null : prompt("Retype the word, or leave it empty to remove it.", text);
    if (body === null) return;
    [action, word] = ["choose", `?at=${at}`];
  }
  if (action !== "speak") chosen = null;
  fetch(action + word, { method: "POST", body }).catch(() => {});
}

function word({ at, was, text, gap }, isUnfinished) {
  const own = was ? make("ruby", "", text, make("rt", "", was)) : text;
  const element = make("span", `${at === chosen ? "chosen" : ""} ${isUnfinished ? "unfinished" : ""}`, own);
  element.dataset.at = at;
  return [element, " ", ...(gap ? [make("span", "fail", "[gap]"), " "] : [])];
}

function suggestion(text, number) {
  const button = make("button", "", make("kbd", "", number + 1), " ", text);
  button.onclick = () => act("choose", text);
  return button;
}

function showWords({ has_words, current, likeliest, why, words, is_unfinished, suggestions, speech }) {
  Object.assign(byId("output"), { hidden: !has_words, inert: false });
  byId("current").textContent = current;
  const shares = likeliest.map(([label, share]) => `${label} ${Math.round(100 * share)}%`).join(", ");
  byId("likeliest").textContent = [shares && `Likeliest: ${shares}`, why].filter(Boolean).join("\n");
  if (!words.some((each) => each.at === chosen)) chosen = null;
  const sentence = byId("sentence");
  const parts = () => words.flatMap((each) => word(each, is_unfinished && each === words.at(-1)));
  if (fill(sentence, [words, is_unfinished, chosen], parts)) {
    if (chosen === null) sentence.scrollTop = sentence.scrollHeight;
    else sentence.querySelector(".chosen").scrollIntoView({ block: "nearest" });
  }
  fill(byId("suggestions"), suggestions, () => suggestions.map(suggestion));
  fill(byId("speech"), speech, () => [speech]);
}

function showStatus(text, isTrouble) {
  byId("notice").className = isTrouble ? "fail" : "soft";
  fill(byId("notice"), text, () => [text]);
}

function show(state) {
  const { phase, status, notice, name, origin, health, events } = state;
  Object.assign(byId("synthetic"), { hidden: !origin, title: origin });
  byId("health").textContent = health;
  if (phase === "failed") showStatus(`glovebench has stopped: ${status}`, true);
  else showStatus([notice, status].filter(Boolean).join(" ") || `Reading ${name}`, notice);
  fill(byId("events"), events, () => events.map((each) => make("li", "", each)));
  showWords(state);
  drawTraces(state);
}

async function refresh() {
  try {
    const word = chosen === null ? "" : `&at=${chosen}`;
    shown = await (await fetch(`state?source=${known.source}&rows=${known.count}${word}`)).json();
    show(shown);
    await drawPicture(shown);
    setTimeout(refresh, 50);
  } catch {
    if (shown?.phase !== "failed") showStatus("glovebench has stopped.", true);
    byId("output").inert = true;
    setTimeout(refresh, 1000);
  }
}

function step(by) {
  const words = shown?.words ?? [], at = words.indexOf(inQuestion()) + by;
  chosen = words[Math.max(0, at)]?.at ?? null;
}

for (const button of document.querySelectorAll("[data-action]")) {
  button.onclick = () => act(button.dataset.action);
}
byId("sentence").onclick = ({ target }) => {
  const at = target.closest("[data-at]")?.dataset.at;
  chosen = at === undefined || +at === chosen ? null : +at;
};
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !shown?.has_words) return;
  const action = KEYS[event.key.toLowerCase()], by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (action) act(action);
  else if (by) step(by);
  else if (event.key === "Escape") chosen = null;
  else if (/^[1-9]$/.test(event.key)) byId("suggestions").children[event.key - 1]?.click();
});
refresh();
