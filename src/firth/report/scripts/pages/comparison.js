// The page about a comparison. `comparison_page.py` writes its data.

import { pathFigure, placeboFigure } from "firth/charts/comparison";
import { openAtLinkedPlace, wordLinks } from "firth/core/address";
import { byId, html, pageData } from "firth/core/dom";
import { Lexicon } from "firth/core/lexicon";
import { counted, formatNumber } from "firth/core/wording";
import { WordMap } from "firth/map/map";
import { quotations } from "firth/parts/quotations";
import { startLookUp, wordHeading } from "firth/parts/search";
import { startTable } from "firth/parts/table";
import {
  differs,
  evidenceColumns,
  leadingColumns,
  verdictParagraphs,
  verdictSubsets,
} from "firth/parts/verdicts";

// To keep the page small, Python writes tuples, and gives each word by its row in `words`.
/** @typedef {[row: number, count: number | null, distance: number | null, near: number[]]} Entry */
/** @typedef {[row: number, verdict: number, effect: number | null, pValue: number | null, percentile: number | null, split: number | null, carriedBy: string | null]} TestTuple */
/** @typedef {import("firth/parts/verdicts").Test & {row: number, split: number | null}} Test */
/** @typedef {import("firth/parts/table").Column<Test>} Column */

/**
 * @typedef {object} Data
 * @property {string[]} words
 * @property {import("firth/core/lexicon").Rules} rules
 * @property {string} subject
 * @property {string} aboutEffect
 * @property {{name: string, tokens: number | null, entries: Entry[]}[]} slices
 * @property {TestTuple[]} tests What stands out is first.
 * @property {number} placeboWords
 * @property {number[]} asked
 * @property {number} pageSize
 * @property {[number, import("firth/parts/quotations").Quotation[]][]} quotations
 * @property {import("firth/map/map").Layout} map
 * @property {import("firth/charts/figure").KeyEntry[]} mapKey
 */

const NEIGHBOURS_IN_TABLE = 4;

/** What one slice says of each word. */
class Slice {
  /** @param {Data["slices"][0]} slice */
  constructor({ name, tokens, entries }) {
    this.name = name;
    this.tokens = tokens;
    this.entries = new Map(entries.map((entry) => [entry[0], entry]));
  }

  /** @param {number} row */
  entry(row) {
    const [, count = null, distance = null, near = []] = this.entries.get(row) ?? [];
    return { count, distance, near: near.map((other) => words[other]) };
  }
}

/** @type {Data} */
const data = pageData();
const { words } = data;
const lexicon = new Lexicon(words, data.rules);
const map = new WordMap(data.map, data.mapKey);
const slices = data.slices.map((slice) => new Slice(slice));
const lastSlice = slices[slices.length - 1];
/** @type {Test[]} */
const tests = data.tests.map(([row, verdict, effect, pValue, percentile, split, carriedBy]) => {
  return { row, word: words[row], verdict, effect, pValue, percentile, split, carriedBy };
});
const testOfRow = new Map(tests.map((test) => [test.row, test]));
const quotationsOfRow = new Map(data.quotations);

// A word's frequency is that in the slice where it is rarest, as that limits what can be measured.
const frequencies = words.map((_, row) =>
  Math.min(...slices.map((slice) => slice.entries.get(row)?.[1] || Infinity)),
);
const byFrequency = tests.toSorted(
  (a, b) => frequencies[b.row] - frequencies[a.row] || a.row - b.row,
);

/** Find the words that are nearest to this one in frequency. @param {Test} test */
function placebosOf(test) {
  const lastStart = byFrequency.length - data.placeboWords - 1;
  const start = Math.max(Math.min(byFrequency.indexOf(test) - data.placeboWords / 2, lastStart), 0);
  return byFrequency.slice(start, start + data.placeboWords + 1).filter((other) => other !== test);
}

/** Show a word's uses, neighbours and passages in one slice. @param {number} row @param {Slice} slice */
function sliceDetails(row, slice) {
  const { count, near } = slice.entry(row);
  let uses = count === null ? "" : counted(count, "uses");
  if (count && slice.tokens) {
    const rate = Number(((1e6 * count) / slice.tokens).toPrecision(2));
    uses += `, or ${formatNumber(rate)} in a million words`;
  }
  const neighbours = near.length
    ? ["Used most like: ", wordLinks(near)]
    : ["It has too few uses here to say what it is used like."];
  return [
    html("h4", {}, "In ", html("bdi", {}, slice.name), " ", html("span", { class: "note" }, uses)),
    html("p", { class: "near" }, ...neighbours),
    ...quotations(quotationsOfRow.get(row) ?? [], slice.name),
  ];
}

/** @param {Test} test @param {Test[]} placebos */
function stepsOf(test, placebos) {
  const startsInFirstSlice = slices[0].entry(test.row).distance !== null;
  const comparable = placebos.filter(({ row }) => slices[0].entry(row).distance !== null);
  return slices.map((slice) => {
    const distances = comparable.flatMap(({ row }) => slice.entry(row).distance ?? []);
    const median = distances.sort((a, b) => a - b)[Math.floor(distances.length / 2)] ?? null;
    const { distance } = slice.entry(test.row);
    return { name: slice.name, distance, usual: startsInFirstSlice ? median : null };
  });
}

/** Say when the largest change came, if there was one. @param {Test} test */
function splitName(test) {
  return differs(test) && test.split !== null ? slices[test.split].name : null;
}

/** @param {number} row */
function wordEntry(row) {
  const test = testOfRow.get(row);
  const inSlices = slices.flatMap((slice) => sliceDetails(row, slice));
  if (!test) {
    const reason = " It has enough uses in only one set of texts, so there is nothing to compare.";
    return [html("p", { class: "finding" }, html("b", {}, "Not tested."), reason), ...inSlices];
  }
  const placebos = placebosOf(test);
  const entry = [...verdictParagraphs(test)];
  if (slices.length > 2 && splitName(test)) {
    entry.push(html("p", {}, `The clearest break comes with ${splitName(test)}.`));
  }
  return [
    ...entry,
    ...inSlices,
    placeboFigure(test, placebos, data.subject, data.aboutEffect),
    slices.length > 2 && pathFigure(test, stepsOf(test, placebos)),
  ];
}

/** @param {number} [row] */
function showOnMap(row) {
  if (row === undefined) {
    map.highlight([]);
    return;
  }
  const { near } = lastSlice.entry(row);
  // A word that is not on the map goes beside the first of its own neighbours that is.
  /** @param {string} word @param {import("firth/map/map").Point} [otherwise] */
  const pointOf = (word, otherwise) => {
    const candidates = [word, ...lastSlice.entry(lexicon.find(word) ?? -1).near];
    const point = candidates.map((other) => map.pointOf.get(other)).find(Boolean) ?? otherwise;
    return point && { ...point, word };
  };
  const point = pointOf(words[row]);
  map.highlight(point ? [point, ...near.flatMap((word) => pointOf(word, point) ?? [])] : []);
}

function tableColumns() {
  /** @type {Column[]} */
  const columns = leadingColumns(tests);
  if (slices.length > 2) {
    const about = "The first set of texts after the clearest break in the word's use.";
    columns.push({ name: "Changed with", about, value: splitName });
  }
  for (const slice of slices) {
    columns.push({
      name: `Used like, in ${slice.name}`,
      about: slice === slices[0] ? "The words that are used most like it there." : undefined,
      value: ({ row }) => slice.entry(row).near.join(" "),
      cell: ({ row }) => wordLinks(slice.entry(row).near.slice(0, NEIGHBOURS_IN_TABLE)),
      isOnlySaved: slice !== slices[0] && slice !== lastSlice,
    });
  }
  columns.push(...evidenceColumns(tests, data.aboutEffect));
  for (const slice of slices) {
    columns.push({
      name: `Uses in ${slice.name}`,
      value: ({ row }) => slice.entry(row).count,
      isNumber: true,
      isOnlySaved: slice !== slices[0] && slice !== lastSlice,
    });
  }
  return columns;
}

const examples = tests.slice(0, 5).map((test) => test.word);
startLookUp({ lexicon, examples, entry: wordEntry, onChange: showOnMap });
startTable({
  subject: data.subject,
  items: tests,
  columns: tableColumns(),
  subsets: verdictSubsets(tests),
  pageSize: data.pageSize,
});
for (const row of data.asked) {
  byId("asked").append(html("article", {}, wordHeading(words[row]), ...wordEntry(row)));
}
openAtLinkedPlace();
