// The page about a model. `model_page.py` writes its data.

import { get, go, watch, wordLink, wordLinks } from "firth/core/address";
import { byId, formatNumber, html, inputById, pageData, shortened, show } from "firth/core/dom";
import { Lexicon } from "firth/core/lexicon";
import { Vectors } from "firth/core/vectors";
import { WordMap } from "firth/map/map";
import { dotChart } from "firth/parts/charts";
import { csvButton, pictureButtons, withButtons } from "firth/parts/save";
import { searchHint, startSearch, unknownWord } from "firth/parts/search";

const NEIGHBOURS = 10;
const WORDS_AT_EACH_POLE = 8;
const FREQUENT_WORDS = 10_000; // The words at the poles are sought among these.

/** @type {{words: string[], counts: number[], dim: number, rules: import("firth/core/lexicon").Rules, map: import("firth/map/map").Layout}} */
const data = pageData();
const { words, counts } = data;
const lexicon = new Lexicon(words, data.rules);
const vectors = new Vectors(byId("vectors").textContent ?? "", words.length, data.dim);
const map = new WordMap(data.map);

/** List words with their cosines. @param {{row: number, cosine: number}[]} found @param {string} fileName */
function ranking(found, fileName) {
  const items = found.map(({ row, cosine }) =>
    html("li", {}, wordLink(words[row]), html("span", { class: "number" }, cosine.toFixed(3))),
  );
  const csvRows = () => [
    ["word", "cosine"],
    ...found.map(({ row, cosine }) => [words[row], Number(cosine.toFixed(3))]),
  ];
  return [
    html("ol", { class: "ranking" }, ...items),
    html("div", { class: "tools" }, csvButton(csvRows, fileName)),
  ];
}

/** A word that is not on the map goes beside the most similar word that is. @param {number} row */
function pointOf(row) {
  const { points } = map;
  if (row < points.length) return points[row];
  const [nearest] = vectors.nearest(vectors.row(row), 1, [], points.length);
  return { ...points[nearest.row], word: words[row] };
}

function showWord() {
  const typed = get("word");
  const row = typed ? lexicon.find(typed) : undefined;
  if (row === undefined) {
    const start = Math.min(200, Math.floor(words.length / 4)); // Past "the", "of" and their like.
    const examples = words.slice(start, start + 5);
    show(byId("details"), typed ? unknownWord(lexicon, typed) : searchHint(examples));
    map.highlight([]);
    return;
  }
  const neighbours = vectors.nearest(vectors.row(row), NEIGHBOURS, [row]);
  let note = "The words used most like it, by cosine.";
  if (counts[row]) note = `${formatNumber(counts[row])} uses. ${note}`;
  if (row >= map.points.length) note += " On the map, it stands by the most similar frequent word.";
  show(
    byId("details"),
    html("h3", { dir: "auto" }, shortened(words[row], 200)),
    html("p", { class: "note" }, note),
    ...ranking(neighbours, "neighbours"),
  );
  map.highlight([row, ...neighbours.map((near) => near.row)].map(pointOf));
}

/** @param {string} typed */
function isKnown(typed) {
  return lexicon.find(typed) !== undefined;
}

/** Split at commas and spaces, except inside a word that the model has. @param {string} typed */
function splitWords(typed) {
  if (!typed) return [];
  if (isKnown(typed)) return [typed];
  const parts = typed.split(",").map((part) => part.trim());
  return parts.flatMap((part) => (isKnown(part) ? part : part.split(/\s+/))).filter(Boolean);
}

/**
 * Keep a form's fields in the address, and answer it whenever they change.
 * @param {string} id
 * @param {string[]} names The ids of its fields.
 * @param {(rows: number[][]) => import("firth/core/dom").Child[]} answer Gets the rows of each field's words.
 */
function startForm(id, names, answer) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    go(Object.fromEntries(names.map((name) => [name, inputById(name).value])));
  };
  watch(names, () => {
    for (const name of names) inputById(name).value = get(name);
    const wordsByField = names.map((name) => splitWords(get(name)));
    const unknown = wordsByField.flat().filter((word) => !isKnown(word));
    const isComplete = names.every(
      (name, index) => wordsByField[index].length > 0 || !inputById(name).required,
    );
    const output = byId(`${id}-answer`);
    if (unknown.length) {
      show(output, ...unknown.slice(0, 5).map((word) => unknownWord(lexicon, word)));
    } else if (isComplete) {
      const rows = wordsByField.map((typed) => typed.map((word) => lexicon.find(word) ?? 0));
      show(output, ...answer(rows));
    } else {
      show(output);
    }
  });
}

/**
 * Give the terms of a sum that adds or subtracts the mean of these rows.
 * @param {number[]} rows @param {1 | -1} sign @returns {[number, number][]}
 */
function meanOf(rows, sign) {
  return rows.map((row) => [row, sign / rows.length]);
}

/** As a is to b, c is to what? @param {number[][]} rows */
function answerAnalogy([a, b, c]) {
  const direction = vectors.sum([...meanOf(a, -1), ...meanOf(b, 1), ...meanOf(c, 1)]);
  return ranking(vectors.nearest(direction, NEIGHBOURS, [...a, ...b, ...c]), "analogy");
}

/** Find the frequent words that lie furthest each way. @param {Float32Array} axis @param {number[]} poles */
function rowsAtEnds(axis, poles) {
  return [axis.map((number) => -number), axis]
    .flatMap((direction) => vectors.nearest(direction, WORDS_AT_EACH_POLE, poles, FREQUENT_WORDS))
    .map((near) => near.row);
}

/** Place words on the axis from one pole to the other. @param {number[][]} rows */
function answerPoles([from, to, asked]) {
  const axis = vectors.sum([...meanOf(from, -1), ...meanOf(to, 1)]);
  const rows = asked.length ? asked : rowsAtEnds(axis, [...from, ...to]);
  const places = [...new Set(rows)]
    .map((row) => ({ name: words[row], value: vectors.cosine(axis, row), isFilled: true }))
    .sort((a, b) => a.value - b.value);
  const figure = withButtons(dotChart(places, "Words between the two poles"), "poles");
  const csvRows = () => [
    ["word", "position"],
    ...places.map(({ name, value }) => [name, Number(value.toFixed(3))]),
  ];
  figure.lastElementChild?.append(csvButton(csvRows, "poles"));
  const links = wordLinks(places.map((place) => place.name));
  return [figure, html("p", {}, "From one pole to the other: ", links, ".")];
}

/** Let the tables and the loss curve, which the template wrote, be saved too. */
function addSaveButtons() {
  for (const table of document.querySelectorAll("table[data-name]")) {
    const csvRows = () =>
      [...table.querySelectorAll("tr")].map((row) =>
        [...row.cells].map((cell) => cell.textContent),
      );
    const fileName = table.getAttribute("data-name") ?? "";
    table.after(html("div", { class: "tools" }, csvButton(csvRows, fileName)));
  }
  const lossCurve = () => /** @type {SVGSVGElement} */ (document.querySelector("#loss"));
  byId("loss-tools")?.append(...pictureButtons(lossCurve, "loss"));
}

startSearch(lexicon);
watch(["word"], showWord);
startForm("analogy", ["a", "b", "c"], answerAnalogy);
startForm("poles", ["from", "to", "place"], answerPoles);
addSaveButtons();
