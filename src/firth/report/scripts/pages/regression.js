// The page about a regression. `regression_page.py` writes its data.

import { get, watch, wordLink } from "firth/core/address";
import { byId, formatNumber, html, pageData, shortened, show, withCommas } from "firth/core/dom";
import { Lexicon } from "firth/core/lexicon";
import { dotChart } from "firth/parts/charts";
import { quotations } from "firth/parts/quotations";
import { withButtons } from "firth/parts/save";
import { startSearch, unknownWord } from "firth/parts/search";
import { startTable } from "firth/parts/table";

/**
 * @typedef {object} Effect
 * @property {string} word
 * @property {string} term
 * @property {number} effect
 * @property {number} low
 * @property {number} high
 * @property {number} p_value
 * @property {boolean} significant
 * @property {number} uses
 * @property {number} documents
 * @property {[group: string, words: string[]][]} neighbours
 * @property {import("firth/parts/quotations").Quotation[]} quotations
 */

const MOST_IN_A_PICTURE = 40;

/** @type {{effects: Effect[], rules: import("firth/core/lexicon").Rules}} The lowest p-value first. */
const { effects, rules } = pageData();
const lexicon = new Lexicon([...new Set(effects.map((effect) => effect.word))], rules);

/** @param {Effect} effect */
function finding({ significant, effect, low, high, p_value, uses }) {
  const outcome = significant
    ? "It differs by more than chance"
    : "No difference beyond chance was found";
  const size = `effect ${effect.toFixed(3)} (${low.toFixed(3)} to ${high.toFixed(3)})`;
  return `${outcome}: ${size}, p = ${p_value}, from ${formatNumber(uses)} uses.`;
}

/** @param {Effect} effect */
function effectDetails(effect) {
  /** @type {HTMLElement[]} */
  const details = [html("h4", {}, effect.term), html("p", { class: "finding" }, finding(effect))];
  for (const [group, near] of effect.neighbours) {
    const name = html("b", {}, html("bdi", {}, group), ": ");
    const words = near.map((word) => html("bdi", {}, word));
    details.push(
      html("p", { class: "near" }, name, ...withCommas(words)),
      ...quotations(effect.quotations, group),
    );
  }
  return details;
}

function showWord() {
  const typed = get("word") || effects[0].word;
  const row = lexicon.find(typed);
  if (row === undefined) {
    show(byId("details"), unknownWord(lexicon, typed));
    return;
  }
  const word = lexicon.words[row];
  const details = effects.filter((effect) => effect.word === word).flatMap(effectDetails);
  show(byId("details"), html("h3", { dir: "auto" }, shortened(word)), ...details);
}

/** @param {string} term */
function pictureOf(term) {
  const dots = effects
    .filter((effect) => effect.term === term)
    .slice(0, MOST_IN_A_PICTURE)
    .map(({ word, effect, low, high, significant }) => {
      return { name: word, value: effect, low, high, isFilled: significant };
    })
    .sort((a, b) => b.value - a.value);
  const chart = dotChart(dots, `The effects of ${term}`);
  return html("article", {}, html("h3", {}, term), withButtons(chart, "effects"));
}

/** @param {string} name @param {"effect" | "low" | "high"} key @returns {import("firth/parts/table").Column<Effect>} */
function decimalColumn(name, key) {
  return {
    name,
    value: (effect) => effect[key],
    cell: (effect) => effect[key].toFixed(3),
    isNumber: true,
  };
}

startSearch(lexicon);
watch(["word"], showWord);
for (const term of new Set(effects.map((effect) => effect.term))) {
  byId("pictures").append(pictureOf(term));
}
startTable({
  name: "effects",
  items: effects,
  columns: [
    { name: "Word", value: ({ word }) => word, cell: ({ word }) => wordLink(word) },
    { name: "Term", value: ({ term }) => term },
    decimalColumn("Effect", "effect"),
    decimalColumn("Low", "low"),
    decimalColumn("High", "high"),
    {
      name: "p",
      value: ({ p_value }) => p_value,
      cell: ({ p_value }) => String(p_value),
      isNumber: true,
    },
    { name: "Differs", value: ({ significant }) => (significant ? "yes" : "no") },
    { name: "Uses", value: ({ uses }) => uses, isNumber: true },
    { name: "Documents", value: ({ documents }) => documents, isNumber: true },
  ],
  isSignificant: (effect) => effect.significant,
  pageSize: effects.length,
});
