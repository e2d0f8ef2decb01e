// The page about a regression. `regression_page.py` writes its data.

import { figure } from "firth/charts/figure";
import { rangeOf, roundTicks } from "firth/charts/plot";
import { drawRows, frameFor } from "firth/charts/rows";
import { openAtLinkedPlace } from "firth/core/address";
import { byId, html, note, pageData } from "firth/core/dom";
import { Lexicon } from "firth/core/lexicon";
import { capitalised, counted, decimal } from "firth/core/wording";
import { contextColumn, contexts } from "firth/parts/quotations";
import { startLookUp } from "firth/parts/search";
import { startTable } from "firth/parts/table";
import {
  basisOf,
  differs,
  evidenceColumns,
  leadingColumns,
  markOf,
  usesColumn,
  verdictKey,
  verdictParagraphs,
  verdictSubsets,
} from "firth/parts/verdicts";

/**
 * @typedef {object} EffectFields
 * @property {string} term What is compared, such as "between 1790-1899 and 1900-2021".
 * @property {number} effect
 * @property {number | null} low
 * @property {number | null} high
 * @property {number} uses
 * @property {number} documents
 * @property {[group: string, words: string[]][]} neighbours
 * @property {import("firth/parts/quotations").Quotation[]} quotations
 */
/** @typedef {import("firth/parts/verdicts").Test & EffectFields} Effect */

const MOST_IN_A_PICTURE = 25;
const PAGE_SIZE = 100;
const ABOUT_EFFECT =
  "The size of difference says how far apart the word's surroundings are in the texts compared. " +
  "0 is no difference, and chance can put it a little below 0. It has no unit, so compare one " +
  "word's with another's.";

/** @type {{effects: Effect[], subject: string, rules: import("firth/core/lexicon").Rules}} What stands out is first. */
const { effects, subject, rules } = pageData();
/** @type {Map<string, string>} The field of each term that is a rise in a number. */
const numberFields = new Map(pageData().numberFields);
const lexicon = new Lexicon([...new Set(effects.map((effect) => effect.word))], rules);
const terms = [...new Set(effects.map((effect) => effect.term))];

/** @param {Effect} effect */
function likelyRange({ low, high }) {
  return low === null || high === null ? "" : `${decimal(low, 3)} to ${decimal(high, 3)}`;
}

/** Say where the step of a number comes from. Other terms need no note. @param {string} term */
function aboutTerm(term) {
  const field = numberFields.get(term);
  if (!field) return "";
  return (
    `For ${field}, the test looks for a steady drift. Its size is given for a rise that is ` +
    "typical of how far these texts lie from their average (one standard deviation)."
  );
}

/** @param {string} term @param {number} side @param {string} group */
function groupName(term, side, group) {
  const field = numberFields.get(term);
  return field ? `Where ${field} is ${side === 0 ? "low" : "high"}` : group;
}

/** @param {Effect} effect */
function effectDetails(effect) {
  const range = likelyRange(effect) && `, and probably lies from ${likelyRange(effect)}`;
  return [
    note(aboutTerm(effect.term)),
    ...verdictParagraphs(effect),
    ...effect.neighbours.flatMap(([group, near], side) =>
      contexts(groupName(effect.term, side, group), near, effect.quotations, group),
    ),
    note(
      `${basisOf(effect)} The size of difference is ${decimal(effect.effect, 3)}${range}, where 0 is none.`,
    ),
  ];
}

/** Show a word's result for every term, in the order of the pictures. @param {number} row */
function wordEntry(row) {
  const ofWord = effects.filter(({ word }) => word === lexicon.words[row]);
  return terms.flatMap((term) => {
    const heading = html("h4", {}, capitalised(term));
    const effect = ofWord.find((candidate) => candidate.term === term);
    if (effect) return [heading, ...effectDetails(effect)];
    return [heading, html("p", {}, pageData().whyNoResult)];
  });
}

/** @param {string} term */
function pictureOf(term) {
  const ofTerm = effects.filter((effect) => effect.term === term);
  const drawn = ofTerm.slice(0, MOST_IN_A_PICTURE);
  const rows = drawn.map((effect) => {
    return { ...effect, name: effect.word, value: effect.effect, style: markOf(effect) };
  });
  const ends = rows.flatMap(({ value, low, high }) => [low ?? value, high ?? value]);
  const plot = frameFor(rows, rangeOf([0, ...ends]));
  plot.xAxis(roundTicks(plot.xRange), "Size of difference");
  plot.vertical(0, "zero");
  drawRows(plot, rows);

  const key = verdictKey(drawn);
  if (drawn.some(likelyRange)) {
    let text = "The range in which the true size probably lies (a 95% interval).";
    if (drawn.some((effect) => differs(effect) && (effect.low ?? 1) <= 0)) {
      text += " It is rougher than the test, so it can reach 0 for a word that does differ.";
    }
    key.push({ shape: "line", style: "interval", text });
  }
  const which =
    drawn.length < ofTerm.length
      ? `the top ${drawn.length} of ${counted(ofTerm.length, "words")}`
      : "words";
  const title = `How much ${which} differ ${term}`;
  const explanation = `${ABOUT_EFFECT} ${aboutTerm(term)}`.trim();
  return figure(plot.picture, { title, key, explanation });
}

function tableColumns() {
  /** @type {import("firth/parts/table").Column<Effect>[]} */
  const columns = leadingColumns(effects);
  columns.push({
    name: "Compared",
    about: terms.map(aboutTerm).filter(Boolean).join(" "),
    value: ({ term }) => term,
    cell: ({ term }) => html("span", { class: "term" }, term),
    isOnlySaved: terms.length === 1,
  });
  if (terms.length === 1) {
    effects[0].neighbours.forEach(([group], side) => {
      const about = side === 0 ? "Words that sum up what stands around it there." : undefined;
      columns.push(
        contextColumn(`Surroundings in ${group}`, about, ({ neighbours }) => neighbours[side][1]),
      );
    });
  }
  const [size, ...evidence] = evidenceColumns(effects, ABOUT_EFFECT);
  columns.push(
    size,
    {
      name: "Likely range",
      about: "Where the true size probably lies (a 95% interval).",
      value: likelyRange,
      order: ({ low }) => low,
      isNumber: true,
      isOnlyShown: true,
    },
    { name: "95% interval, from", value: ({ low }) => low, isOnlySaved: true },
    { name: "95% interval, to", value: ({ high }) => high, isOnlySaved: true },
    ...evidence,
    usesColumn(effects),
    {
      name: "Documents",
      about: "How many documents those uses are in.",
      value: ({ documents }) => documents,
      isNumber: true,
    },
  );
  return columns;
}

startLookUp({
  lexicon,
  examples: lexicon.words.slice(0, 8),
  entry: wordEntry,
  wordAtFirst: lexicon.words[0],
});
byId("pictures").append(...terms.map(pictureOf));
startTable({
  subject,
  items: effects,
  columns: tableColumns(),
  subsets: verdictSubsets(effects),
  pageSize: PAGE_SIZE,
});
openAtLinkedPlace();
