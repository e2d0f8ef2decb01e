// The page about a model.

import { get, go, watch, wordLink, wordLinks } from "firth/address";
import { dotChart } from "firth/charts";
import { byId, field, grouped, html, pageData, shortened, show } from "firth/dom";
import { Lexicon } from "firth/lexicon";
import { WordMap } from "firth/map";
import { csvButton, pictureButtons, withButtons } from "firth/save";
import { startSearch, unknownWord } from "firth/search";
import { Vectors } from "firth/vectors";

const [NEIGHBOURS, AT_EACH_POLE, FREQUENT] = [10, 8, 10_000];

/** @type {{words: string[], counts: number[], dim: number, rules: import("firth/lexicon").Rules, map: ConstructorParameters<typeof WordMap>[0]}} */
const data = pageData();
const { words, counts } = data;
const lexicon = new Lexicon(words, data.rules);
const vectors = new Vectors(byId("vectors").textContent ?? "", words.length, data.dim);
const map = new WordMap(data.map);

/** @param {{row: number, cosine: number}[]} found @param {string} name */
function ranking(found, name) {
  const items = found.map(({ row, cosine }) =>
    html("li", {}, wordLink(words[row]), html("span", { class: "number" }, cosine.toFixed(3))),
  );
  const rows = () => [
    ["word", "cosine"],
    ...found.map((own) => [words[own.row], Number(own.cosine.toFixed(3))]),
  ];
  return [
    html("ol", { class: "ranking" }, ...items),
    html("div", { class: "tools" }, csvButton(rows, name)),
  ];
}

/** A word that is not on the map goes beside the likest that is. @param {number} row */
function pointOf(row) {
  const { points } = map;
  if (row < points.length) return points[row];
  const [likest] = vectors.nearest(vectors.row(row), 1, [], points.length);
  return { ...points[likest.row], word: words[row] };
}

function showWord() {
  const typed = get("word");
  const row = typed ? lexicon.find(typed) : undefined;
  if (row === undefined) {
    const start = Math.min(200, Math.floor(words.length / 4));
    const examples = html(
      "p",
      {},
      "Type a word, or try ",
      wordLinks(words.slice(start, start + 5)),
      ".",
    );
    show(byId("details"), typed ? unknownWord(lexicon, typed) : examples);
    return map.stress([]);
  }
  const found = vectors.nearest(vectors.row(row), NEIGHBOURS, [row]);
  const uses = counts[row] ? `${grouped(counts[row])} uses. ` : "";
  const place =
    row < map.points.length ? "" : " On the map, it stands by the likest frequent word.";
  show(
    byId("details"),
    html("h3", { dir: "auto" }, shortened(words[row], 200)),
    html("p", { class: "note" }, `${uses}The words used most like it, by cosine.${place}`),
    ...ranking(found, "neighbours"),
  );
  map.stress([row, ...found.map((own) => own.row)].map(pointOf));
}

/** Commas and spaces separate words, except in a word that the model has. @param {string} typed */
function split(typed) {
  const parts = typed.split(",").map((own) => own.trim());
  const isWord = (/** @type {string} */ own) => lexicon.find(own) !== undefined;
  return isWord(typed)
    ? [typed]
    : parts.flatMap((own) => (isWord(own) ? own : own.split(/\s+/))).filter(Boolean);
}

/**
 * A form whose fields live in the address. The answer gets the rows of each field's words.
 * @param {string} id @param {string[]} names @param {(rows: number[][]) => import("firth/dom").Child[]} answer
 */
function startForm(id, names, answer) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    go(Object.fromEntries(names.map((name) => [name, field(name).value])));
  };
  watch(names, () => {
    for (const name of names) field(name).value = get(name);
    const typed = names.map((name) => (get(name) ? split(get(name)) : []));
    const unknown = typed.flat().filter((word) => lexicon.find(word) === undefined);
    const isAsked = names.every((name, at) => typed[at].length || !field(name).required);
    const parts = unknown.length
      ? unknown.slice(0, 5).map((word) => unknownWord(lexicon, word))
      : isAsked
        ? answer(typed.map((own) => own.map((word) => lexicon.find(word) ?? 0)))
        : [];
    show(byId(`${id}-answer`), ...parts);
  });
}

/** @param {number[]} rows @param {number} sign @returns {[number, number][]} */
function meanOf(rows, sign) {
  return rows.map((row) => [row, sign / rows.length]);
}

startSearch(lexicon);
watch(["word"], showWord);
startForm("analogy", ["a", "b", "c"], ([a, b, c]) => {
  const direction = vectors.sum([...meanOf(a, -1), ...meanOf(b, 1), ...meanOf(c, 1)]);
  return ranking(vectors.nearest(direction, NEIGHBOURS, [...a, ...b, ...c]), "analogy");
});
startForm("poles", ["from", "to", "place"], ([from, to, asked]) => {
  const [back, forth] = [-1, 1].map((way) =>
    vectors.sum([...meanOf(from, -way), ...meanOf(to, way)]),
  );
  const ends = [back, forth].flatMap((own) =>
    vectors.nearest(own, AT_EACH_POLE, [...from, ...to], FREQUENT),
  );
  const places = [...new Set(asked.length ? asked : ends.map((own) => own.row))]
    .map((row) => ({ name: words[row], value: vectors.cosine(forth, row), isFull: true }))
    .sort((a, b) => a.value - b.value);
  const figure = withButtons(dotChart(places, "Words between the two poles"), "poles");
  const rows = () => [
    ["word", "position"],
    ...places.map((own) => [own.name, Number(own.value.toFixed(3))]),
  ];
  figure.lastElementChild?.append(csvButton(rows, "poles"));
  return [
    figure,
    html("p", {}, "From one pole to the other: ", wordLinks(places.map((own) => own.name)), "."),
  ];
});
for (const table of document.querySelectorAll("table[data-name]")) {
  const rows = () =>
    [...table.querySelectorAll("tr")].map((row) => [...row.cells].map((cell) => cell.textContent));
  table.after(
    html("div", { class: "tools" }, csvButton(rows, table.getAttribute("data-name") ?? "")),
  );
}
byId("loss-tools")?.append(
  ...pictureButtons(() => /** @type {SVGSVGElement} */ (document.querySelector("#loss")), "loss"),
);
