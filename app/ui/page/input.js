// Draws what comes in: a video with the hand's landmarks, or a glove's traces.
// All text goes in through append or textContent, so a label can never become markup.
export const byId = (id) => document.getElementById(id);

export function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

// Redrawing only on a change keeps the keyboard's focus, and a screen reader quiet.
export function fill(element, value, children) {
  const key = JSON.stringify(value), isNew = element.dataset.shown !== key;
  if (isNew) element.replaceChildren(...children());
  element.dataset.shown = key;
  return isNew;
}

const DIGITS = [1, 5, 9, 13, 17].map((base) => [0, base, base + 1, base + 2, base + 3]);

export async function drawPicture({ picture, points }) {
  const canvas = byId("view");
  if (!picture) canvas.hidden = true;
  if (!picture || canvas.dataset.shown === String(picture)) return;
  const bytes = await (await fetch("picture")).blob();
  if (!bytes.size) return;
  const image = await createImageBitmap(bytes);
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

// Each row is its time and then its values, with null for one that is missing.
export const known = { source: 0, count: 0, rows: [] };

export function drawTraces({ source, traces }) {
  if (source !== known.source) Object.assign(known, { source, count: 0, rows: [] });
  const panels = traces?.panels ?? [];
  fill(byId("panels"), panels.map((each) => each.names), () => panels.map((each) => panelFor(each, traces.colours)));
  byId("legend").hidden = !traces;
  if (!traces) return;
  known.count = traces.count;
  known.rows = [...known.rows, ...traces.rows].filter(([time]) => time >= traces.now - traces.seconds);
  panels.forEach((panel, at) => drawPanel(byId("panels").children[at], panel, traces));
}

function panelFor({ title, names }, colours) {
  const key = names.map((name, at) => {
    const swatch = make("i", "");
    swatch.style.background = colours[at];
    return make("span", "", swatch, name);
  });
  const canvas = Object.assign(make("canvas", ""), { role: "img", ariaLabel: `Traces of ${title}` });
  const heading = make("h2", "", title, make("span", "fail"), make("span", "soft"));
  return make("figure", "", heading, canvas, make("p", "key", ...(names.length > 1 ? key : [])));
}

function drawPanel(figure, { columns, names, unit, low, high }, { now, seconds, colours, words, gaps }) {
  const [trouble, scale] = figure.firstChild.children, canvas = figure.children[1];
  const recent = known.rows.filter(([time]) => time > now - 1);
  const absent = names.filter((_, at) => recent.length && recent.every((row) => row[1 + columns[at]] === null));
  trouble.textContent = !absent.length ? "" : absent.length === names.length ? "no readings" : `no ${absent.join(", ")}`;
  scale.textContent = `${+low.toPrecision(4)} to ${+high.toPrecision(4)} ${unit}`;
  const width = canvas.clientWidth, height = canvas.clientHeight, pen = canvas.getContext("2d");
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  pen.scale(devicePixelRatio, devicePixelRatio);
  const x = (time) => width * (1 + (time - now) / seconds);
  const y = (value) => 2 + (height - 4) * (1 - Math.min(1, Math.max(0, (value - low) / (high - low))));
  columns.forEach((column, at) => {
    Object.assign(pen, { strokeStyle: colours[at], lineWidth: 1.3, lineJoin: "round" });
    pen.beginPath();
    let last = -Infinity;
    for (const row of known.rows) {
      if (row[1 + column] === null) continue;
      const isCut = gaps.some(([start, end]) => last < end && row[0] > start) || (row[0] - last > 0.5 && hasHole(column, last, row[0]));
      pen[isCut ? "moveTo" : "lineTo"](x(row[0]), y(row[1 + column]));
      last = row[0];
    }
    pen.stroke();
  });
  pen.font = "600 12px system-ui, sans-serif";
  const marks = [...words.map((each) => [...each, "#0b5fa5"]), ...gaps.map((each) => [...each, "gap", "#c1121f"])];
  for (const [start, end, text, colour] of marks.filter(([, end]) => x(end) > 0)) {
    pen.fillStyle = `${colour}22`;
    pen.fillRect(x(start), 0, Math.max(2, x(end) - x(start)), height);
    pen.fillStyle = colour;
    pen.fillText(text, Math.max(0, x(start)) + 2, 12);
  }
}

const hasHole = (column, from, to) => known.rows.some((row) => row[0] > from && row[0] < to && row[1 + column] === null);
