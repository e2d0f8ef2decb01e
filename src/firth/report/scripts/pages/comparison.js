// The page about a comparison. `comparison_page.py` writes its data.

import { get, watch, wordLink, wordLinks } from "firth/core/address";
import { byId, formatNumber, html, pageData, shortened, show } from "firth/core/dom";
import { Lexicon } from "firth/core/lexicon";
import { WordMap } from "firth/map/map";
import { pathChart } from "firth/parts/charts";
import { quotations } from "firth/parts/quotations";
import { withButtons } from "firth/parts/save";
import { searchHint, startSearch, unknownWord } from "firth/parts/search";
import { startTable } from "firth/parts/table";

// To keep the page small, Python writes tuples, and gives each word by its row in `words`.
/** @typedef {[row: number, count: number | null, distance: number | null, chance: number | null, near: number[]]} Entry */
/** @typedef {[row: number, score: number, pValue: number | null, isSignificant: boolean | null]} VerdictTuple */
/** @typedef {{row: number, score: number, pValue: number | null, isSignificant: boolean | null}} Verdict */
/** @typedef {import("firth/parts/table").Column<Verdict>} Column */

/**
 * @typedef {object} Data
 * @property {string[]} words
 * @property {import("firth/core/lexicon").Rules} rules
 * @property {{name: string, entries: Entry[]}[]} slices
 * @property {VerdictTuple[]} verdicts The most changed word first.
 * @property {number[]} asked
 * @property {number} pageSize
 * @property {[number, import("firth/parts/quotations").Quotation[]][]} quotations
 * @property {import("firth/map/map").Layout} map
 */

/** What one slice says of each word. */
class Slice {
  /** @param {{name: string, entries: Entry[]}} slice */
  constructor({ name, entries }) {
    this.name = name;
    this.entries = new Map(entries.map((entry) => [entry[0], entry]));
  }

  /** @param {number} row */
  step(row) {
    const [, count = null, distance = null, chance = null, near = []] = this.entries.get(row) ?? [];
    return { name: this.name, count, distance, chance, near: near.map((other) => words[other]) };
  }
}

/** @type {Data} */
const data = pageData();
const { words } = data;
const lexicon = new Lexicon(words, data.rules);
const map = new WordMap(data.map);
const slices = data.slices.map((slice) => new Slice(slice));
const lastSlice = slices[slices.length - 1];
/** @type {Verdict[]} */
const verdicts = data.verdicts.map(([row, score, pValue, isSignificant]) => {
  return { row, score, pValue, isSignificant };
});
const verdictOfRow = new Map(verdicts.map((verdict) => [verdict.row, verdict]));
const quotationsOfRow = new Map(data.quotations);
const isTested = verdicts.some((verdict) => verdict.pValue !== null);

/** @param {Verdict | undefined} verdict */
function finding(verdict) {
  if (!verdict) return "It is too rare on one side to have a score.";
  const { score, pValue, isSignificant } = verdict;
  if (pValue === null) return `Score ${score.toFixed(2)}, not tested.`;
  const outcome = isSignificant
    ? "It changed by more than chance"
    : "No change beyond chance was found";
  return `${outcome}: score ${score.toFixed(2)}, p = ${pValue}.`;
}

/** Show a word's numbers, neighbours and passages in one slice. @param {number} row @param {Slice} slice */
function sliceDetails(row, slice) {
  const { name, count, distance, chance, near } = slice.step(row);
  const facts = [];
  if (count !== null) facts.push(`${formatNumber(count)} uses`);
  if (distance !== null && slice !== slices[0]) facts.push(`moved ${distance.toFixed(2)}`);
  if (chance !== null) facts.push(`chance gives up to ${chance.toFixed(2)}`);
  const note = html("span", { class: "note" }, facts.join(" · "));
  return [
    html("h4", {}, html("bdi", {}, name), " ", note),
    html("p", { class: "near" }, near.length ? wordLinks(near) : "Too rare here."),
    ...quotations(quotationsOfRow.get(row) ?? [], name),
  ];
}

/** @param {number} row */
function wordDetails(row) {
  const steps = slices.map((slice) => slice.step(row));
  const details = [
    html("h3", { dir: "auto" }, shortened(words[row], 200)),
    html("p", { class: "finding" }, finding(verdictOfRow.get(row))),
    ...slices.flatMap((slice) => sliceDetails(row, slice)),
    withButtons(pathChart(steps, words[row]), "path"),
  ];
  if (isTested) {
    const legend =
      "Chance alone stays within the grey bar 95 times in 100. A filled dot is above it.";
    details.push(html("p", { class: "note" }, legend));
  }
  return details;
}

/** Give the points of a word and of its neighbours on the map. @param {number} row */
function pointsToHighlight(row) {
  const word = words[row];
  const neighbours = lastSlice.step(row).near.flatMap((near) => map.pointOf.get(near) ?? []);
  // A word that is not on the map goes beside its nearest neighbour that is.
  const point = map.pointOf.get(word) ?? neighbours[0];
  return point ? [{ ...point, word }, ...neighbours] : [];
}

function showWord() {
  const typed = get("word");
  const row = typed ? lexicon.find(typed) : undefined;
  if (row === undefined) {
    const examples = verdicts.slice(0, 5).map((verdict) => words[verdict.row]);
    show(byId("details"), typed ? unknownWord(lexicon, typed) : searchHint(examples));
    map.highlight([]);
  } else {
    show(byId("details"), ...wordDetails(row));
    map.highlight(pointsToHighlight(row));
  }
}

function tableColumns() {
  /** @type {Column[]} */
  const columns = [
    { name: "Word", value: ({ row }) => words[row], cell: ({ row }) => wordLink(words[row]) },
    {
      name: "Score",
      value: ({ score }) => score,
      cell: ({ score }) => score.toFixed(2),
      isNumber: true,
    },
  ];
  if (isTested) {
    columns.push(
      {
        name: "p",
        value: ({ pValue }) => pValue,
        cell: ({ pValue }) => String(pValue),
        isNumber: true,
      },
      {
        name: "Changed",
        value: ({ isSignificant }) => (isSignificant ? "yes" : "no"),
        cell: ({ isSignificant }) => (isSignificant ? html("b", { class: "flag" }, "yes") : "no"),
      },
    );
  }
  for (const slice of [slices[0], lastSlice]) {
    columns.push(
      { name: `Uses in ${slice.name}`, value: ({ row }) => slice.step(row).count, isNumber: true },
      {
        name: `Near it in ${slice.name}`,
        value: ({ row }) => slice.step(row).near.join(" "),
        cell: ({ row }) => wordLinks(slice.step(row).near.slice(0, 4)),
      },
    );
  }
  return columns;
}

startSearch(lexicon);
watch(["word"], showWord);
startTable({
  name: "changes",
  items: verdicts,
  columns: tableColumns(),
  isSignificant: (verdict) => Boolean(verdict.isSignificant),
  pageSize: data.pageSize,
});
byId("asked")?.append(...data.asked.map((row) => html("article", {}, ...wordDetails(row))));
