"use strict";
// All text goes in through append or textContent, so a label can never become markup.
const byId = (id) => document.getElementById(id);
const act = (action, body = "") => fetch(action, { method: "POST", body });
const KEYS = { e: "space", backspace: "undo", delete: "clear", s: "speak" };
const DIGITS = [1, 5, 9, 13, 17].map((base) => [0, base, base + 1, base + 2, base + 3]);

function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

// Redrawing only on a change keeps the keyboard's focus, and a screen reader quiet.
function fill(id, value, children) {
  const element = byId(id), key = JSON.stringify(value);
  if (element.dataset.shown !== key) element.replaceChildren(...children());
  element.dataset.shown = key;
}

function word({ spelled, text }) {
  return spelled === text ? text : make("ruby", text, make("rt", `spelled ${spelled}`));
}

function suggestion(text, number) {
  const button = make("button", make("kbd", number + 1), " ", text);
  button.onclick = () => act("choose", text);
  return button;
}

async function drawPicture({ picture, points }) {
  const canvas = byId("view");
  if (!picture || canvas.dataset.shown === String(picture)) return;
  const image = await createImageBitmap(await (await fetch("picture")).blob());
  Object.assign(canvas, { hidden: false, width: image.width, height: image.height });
  canvas.dataset.shown = picture;
  const pen = canvas.getContext("2d");
  pen.drawImage(image, 0, 0);
  Object.assign(pen, { strokeStyle: "#ffb000", lineWidth: 1 + image.width / 300 });
  for (const digit of points.length ? DIGITS : []) {
    pen.beginPath();
    for (const at of digit) pen.lineTo(points[at][0] * image.width, points[at][1] * image.height);
    pen.stroke();
  }
}

async function refresh() {
  try {
    const state = await (await fetch("state")).json();
    const { words, unfinished, suggestions, channels } = state;
    byId("synthetic").hidden = !state.synthetic;
    fill("notice", state.notice, () => [state.notice]);
    byId("current").textContent = state.current?.label ?? "";
    fill("sentence", [words, unfinished], () => [...words.flatMap((each) => [word(each), " "]), make("u", unfinished)]);
    fill("suggestions", suggestions, () => suggestions.map(suggestion));
    fill("channels", channels.length, () => channels.map(([name]) => make("label", name, make("meter"))));
    document.querySelectorAll("meter").forEach((meter, at) => { meter.value = channels[at][1]; });
    await drawPicture(state);
    setTimeout(refresh, 50);
  } catch {
    fill("notice", null, () => ["glovebench has stopped."]);
    setTimeout(refresh, 1000);
  }
}

for (const button of document.querySelectorAll("[data-action]")) {
  button.onclick = () => act(button.dataset.action);
}
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const action = KEYS[event.key.toLowerCase()];
  if (action) act(action);
  else if (/^[1-9]$/.test(event.key)) byId("suggestions").children[event.key - 1]?.click();
});
refresh();
