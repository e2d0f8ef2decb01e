"use strict";
// Words reach the page only through textContent and fillText, so they stay text.
const { words, points, colours, sides } = JSON.parse(document.getElementById("data").textContent);
const [canvas, search, details] = ["map", "search", "details"].map((id) => document.getElementById(id));
const pen = canvas.getContext("2d");
const MARGIN = 40, LINE = 16, MOST_ZOOM = 200, ZOOM_ON_FINDING = 5, CLICK_RADIUS = 10;
const folded = (text) => text.normalize("NFC").toLowerCase();
const spellings = points.map((_, row) => folded(words[row]));
const view = { x: 0.5, y: 0.5, zoom: 1 };
let selected = null, labels = [], drag = null;

const scale = () => [canvas.clientWidth, canvas.clientHeight].map((size) => (size - 2 * MARGIN) * view.zoom);

function placeOf(row) {
  const [across, down] = scale();
  return [
    canvas.clientWidth / 2 + (points[row][0] - view.x) * across,
    canvas.clientHeight / 2 + (points[row][1] - view.y) * down,
  ];
}

function draw() {
  const width = canvas.clientWidth, height = canvas.clientHeight;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const places = points.map((_, row) => placeOf(row));
  const visible = [...places.keys()].filter((row) => {
    const [x, y] = places[row];
    return x > 0 && x < width && y > 0 && y < height;
  });
  const near = selected === null ? [] : sides.at(-1).neighbours[selected].map(([row]) => row);
  const stressed = new Set([selected, ...near].filter((row) => visible.includes(row)));
  pen.globalAlpha = 0.3;
  for (const row of visible) {
    pen.fillStyle = colours[row];
    pen.beginPath();
    pen.arc(...places[row], 2, 0, 2 * Math.PI);
    pen.fill();
  }
  pen.globalAlpha = 1;
  labels = [];
  for (const row of new Set([...stressed, ...visible])) drawLabel(row, ...places[row], stressed.has(row));
}

// Earlier words are more frequent, and win where two labels would overlap.
function drawLabel(row, x, y, isStressed) {
  pen.font = `${isStressed ? "bold 14px" : "13px"} system-ui, sans-serif`;
  const half = pen.measureText(words[row]).width / 2 + 4;
  if (labels.some((other) => Math.abs(other.y - y) < LINE && Math.abs(other.x - x) < other.half + half)) return;
  labels.push({ row, x, y, half });
  pen.fillStyle = row === selected ? "#1d242c" : isStressed ? "#ffeeb8" : "#ffffffd0";
  pen.fillRect(x - half + 1, y - LINE / 2, 2 * half - 2, LINE);
  pen.fillStyle = row === selected ? "white" : isStressed ? "#1d242c" : colours[row];
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.fillText(words[row], x, y);
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function listOf(entries) {
  const list = element("ol", "");
  for (const [row, cosine] of entries) {
    const isOnMap = row < points.length;
    const item = element("li", ""), name = element(isOnMap ? "button" : "span", words[row]);
    if (isOnMap) name.onclick = () => goTo(row);
    item.append(name);
    if (cosine !== undefined) {
      item.append(element("span", cosine.toFixed(2), "number"));
      item.style.setProperty("--share", `${100 * Math.max(cosine, 0)}%`);
    }
    list.append(item);
  }
  return list;
}

function select(row) {
  selected = row;
  details.replaceChildren(element("h3", words[row]));
  for (const { name, counts, neighbours } of sides) {
    const uses = counts[row] ? `${counts[row].toLocaleString("en")} uses. ` : "";
    const caption = uses + (neighbours[row].length ? "Nearest by cosine:" : "Too rare.");
    details.append(element("p", name ? `${name}: ${caption}` : caption, "note"), listOf(neighbours[row]));
  }
  draw();
}

function goTo(row) {
  [view.x, view.y] = points[row];
  view.zoom = Math.max(view.zoom, Math.min(ZOOM_ON_FINDING, Math.sqrt(points.length / 100)));
  select(row);
}

function find() {
  const typed = folded(search.value.trim());
  const exact = words.slice(0, points.length).indexOf(search.value.trim());
  const found = exact >= 0 ? exact : spellings.indexOf(typed);
  if (found >= 0) return goTo(found);
  const rows = [...spellings.keys()].filter((row) => typed && spellings[row].startsWith(typed));
  const hint = !typed ? "Click a word to list its neighbours." : rows.length ? "Words that start so:" : "That word is not on the map.";
  details.replaceChildren(element("p", hint, "note"), listOf(rows.slice(0, 15).map((row) => [row])));
}

function rowAt(x, y) {
  const label = labels.find((own) => Math.abs(own.x - x) < own.half && Math.abs(own.y - y) < LINE / 2);
  if (label) return label.row;
  const distances = points.map((_, row) => Math.hypot(placeOf(row)[0] - x, placeOf(row)[1] - y));
  const least = Math.min(...distances);
  return least < CLICK_RADIUS ? distances.indexOf(least) : null;
}

function move(right, down) {
  view.x += right / scale()[0];
  view.y += down / scale()[1];
}

// The point at this offset from the centre stays where it is.
function zoom(factor, right = 0, down = 0) {
  move(right, down);
  view.zoom = Math.min(Math.max(view.zoom * factor, 1), MOST_ZOOM);
  move(-right, -down);
  draw();
}

canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY / 400), event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2);
}, { passive: false });
canvas.onpointerdown = (event) => {
  drag = { x: event.clientX, y: event.clientY, distance: 0 };
  canvas.setPointerCapture(event.pointerId);
};
canvas.onpointermove = (event) => {
  if (!drag) return;
  const right = drag.x - event.clientX, down = drag.y - event.clientY;
  drag = { x: event.clientX, y: event.clientY, distance: drag.distance + Math.hypot(right, down) };
  move(right, down);
  draw();
};
canvas.onpointerup = (event) => {
  const row = drag && drag.distance < 5 ? rowAt(event.offsetX, event.offsetY) : null;
  drag = null;
  if (row !== null) select(row);
};
search.oninput = find;
search.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !details.querySelector("h3")) details.querySelector("button")?.click();
});
document.getElementById("zoom-in").onclick = () => zoom(1.6);
document.getElementById("zoom-out").onclick = () => zoom(1 / 1.6);
document.getElementById("reset").onclick = () => {
  Object.assign(view, { x: 0.5, y: 0.5, zoom: 1 });
  draw();
};
for (const button of document.querySelectorAll("button[data-row]")) {
  button.onclick = () => {
    goTo(Number(button.dataset.row));
    document.getElementById("explorer").scrollIntoView();
  };
}
new ResizeObserver(draw).observe(canvas);
find();
