// The page about a model. `model_page.py` writes its data.

import { figure } from "firth/charts/figure";
import { Plot, rangeOf, roundTicks } from "firth/charts/plot";
import { openAtLinkedPlace } from "firth/core/address";
import { byId, html, note, pageData } from "firth/core/dom";
import { Lexicon } from "firth/core/lexicon";
import { Vectors } from "firth/core/vectors";
import { counted, decimal, quoted, quotedList } from "firth/core/wording";
import { WordMap } from "firth/map/map";
import { csvButton, toolbar } from "firth/parts/save";
import { startLookUp } from "firth/parts/search";
import { answerAnalogy } from "firth/questions/analogy";
import { startForm } from "firth/questions/form";
import { answerPoles } from "firth/questions/poles";
import { RANKED, ranking } from "firth/questions/ranking";

/**
 * @typedef {object} Data
 * @property {string[]} words
 * @property {number[]} counts
 * @property {number} dim
 * @property {import("firth/core/lexicon").Rules} rules
 * @property {string[]} examples
 * @property {number} usualSimilarity That of two words which are picked at random.
 * @property {import("firth/map/map").Layout} map
 * @property {{percents: number[], losses: number[]} | null} training
 */

const FEW_USES = 20;

/** @type {Data} */
const data = pageData();
const { words, counts } = data;
const lexicon = new Lexicon(words, data.rules);
const vectors = new Vectors(byId("vectors").textContent ?? "", words.length, data.dim);
const map = new WordMap(data.map);
/** @type {{row: number, cosine: number}[]} Those of the chosen word. */
let neighbours = [];

/** A word that is not on the map goes beside the most similar word that is. @param {number} row */
function pointOf(row) {
  const { points } = map;
  if (row < points.length) return points[row];
  const [nearest] = vectors.nearest(vectors.row(row), 1, [], points.length);
  return { ...points[nearest.row], word: words[row] };
}

/** @param {number} row */
function wordEntry(row) {
  neighbours = vectors.nearest(vectors.row(row), RANKED, [row]);
  const found = neighbours.map((near) => ({ word: words[near.row], cosine: near.cosine }));
  const sentences = [];
  if (counts[row]) sentences.push(`It occurs ${counted(counts[row], "times")}.`);
  if (found.length) {
    sentences.push(
      `It is used most like ${quotedList(found.slice(0, 3).map(({ word }) => word))}.`,
    );
  }
  if (counts[row] && counts[row] < FEW_USES) {
    sentences.push("With so few uses, the list may reflect only a passage or two.");
  }
  const { table, tools } = ranking(found, {
    title: `Words used most like ${quoted(words[row])}`,
    headings: ["Word used like it", "Similarity"],
    question: ["Word looked up", words[row]],
  });
  const scale =
    "Similarity is 1 for words that are used in just the same way, and about " +
    `${data.usualSimilarity ? decimal(data.usualSimilarity) : 0} for two words picked at random. Opposites are often used ` +
    "alike, so they can be in this list too.";
  return [html("p", { class: "finding" }, sentences.join(" ")), table, note(scale), tools];
}

/** @param {number} [row] */
function showOnMap(row) {
  const rows = row === undefined ? [] : [row, ...neighbours.map((near) => near.row)];
  map.highlight(rows.map(pointOf));
}

/** @param {NonNullable<Data["training"]>} training */
function trainingFigure({ percents, losses }) {
  const plot = new Plot({ xRange: [0, 100], yRange: rangeOf(losses), height: 160, left: 62 });
  plot.xAxis(roundTicks(plot.xRange), "Share of the training done (%)");
  plot.yAxis(roundTicks(plot.yRange), "Error (loss)");
  plot.line(percents, losses, "line");
  if (losses.length === 1) plot.dot(percents[0], losses[0], "mark full");
  return figure(plot.picture, {
    title: "The error during training",
    explanation:
      "The error says how badly the model fits which words occur together. It should fall and " +
      "then level off. Its size has no meaning of its own, so do not compare it between models.",
  });
}

/** Let the tables that the template wrote be saved too. */
function addSaveButtons() {
  for (const table of document.querySelectorAll("table[data-title]")) {
    const title = table.getAttribute("data-title") ?? "";
    const rows = [...table.querySelectorAll("tr")].map((row) =>
      [...row.cells].map((cell) => cell.textContent),
    );
    table.parentElement?.after(toolbar(csvButton(() => ({ title, rows }))));
  }
}

startLookUp({ lexicon, examples: data.examples, entry: wordEntry, onChange: showOnMap });
startForm(lexicon, "analogy", (rows) => answerAnalogy(words, vectors, rows));
startForm(lexicon, "poles", (rows) => answerPoles(words, vectors, rows));
if (data.training) byId("training").append(trainingFigure(data.training));
addSaveButtons();
openAtLinkedPlace();
