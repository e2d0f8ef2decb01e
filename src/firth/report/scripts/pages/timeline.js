// The page about a timeline. `timeline_page.py` writes its data.

import { figure } from "firth/charts/figure";
import { Plot, rangeOf, roundTicks } from "firth/charts/plot";
import { drawRows, frameFor } from "firth/charts/rows";
import { openAtLinkedPlace } from "firth/core/address";
import { byId, html, note, pageData } from "firth/core/dom";
import { Lexicon } from "firth/core/lexicon";
import { quoted } from "firth/core/wording";
import { contextColumn, contexts } from "firth/parts/quotations";
import { csvButton } from "firth/parts/save";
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
  verdictName,
  verdictParagraphs,
  verdictSubsets,
} from "firth/parts/verdicts";

/** @typedef {import("firth/charts/plot").Tick} Moment A date's place on the axis, and its text. */
/** @typedef {{x: number, first: string | number, last: string | number, position: number, uses: number}} Stretch */

/**
 * @typedef {object} Change
 * @property {Moment} when
 * @property {Moment} low
 * @property {Moment} high
 * @property {{before: string[], after: string[]}} neighbours
 * @property {import("firth/parts/quotations").Quotation[]} quotations
 * @property {Stretch[]} curve
 */
/** @typedef {import("firth/parts/verdicts").Test & {uses: number, documents: number, note: string, change: Change | null}} Shift */

/**
 * @typedef {object} Data
 * @property {Shift[]} shifts What stands out is first.
 * @property {import("firth/core/lexicon").Rules} rules
 * @property {string} subject
 * @property {{title: string, ends: number[], ticks: Moment[] | null, isWhole: boolean}} axis
 */

const MOST_IN_A_PICTURE = 25;
const PAGE_SIZE = 100;
const ABOUT_EFFECT =
  "How far apart the word's surroundings are before and after the date: about 0 for the same " +
  "surroundings, and 1 for unrelated ones.";
const ABOUT_INTERVAL = "The range in which the change probably lies (a 90% interval).";

/** @type {Data} */
const { shifts, rules, subject, axis } = pageData();
const lexicon = new Lexicon(
  shifts.map((shift) => shift.word),
  rules,
);
const timeRange = rangeOf(axis.ends);
const timeTicks = axis.ticks ?? roundTicks(timeRange, { most: 6, leastStep: axis.isWhole ? 1 : 0 });

/** @param {Change} change */
function likelyRange({ low, high }) {
  return low.text === high.text ? low.text : `${low.text} to ${high.text}`;
}

/** Draw how near the uses of each stretch of time are to the earlier use, or to the later. @param {Shift} shift @param {Change} change */
function curveFigure(shift, { when, low, high, curve }) {
  const { word } = shift;
  const positions = curve.map(({ position }) => position);
  const plot = new Plot({
    xRange: timeRange,
    yRange: rangeOf([0, 1, ...positions]),
    height: 170,
    left: 70,
  });
  plot.band(low.value, high.value);
  plot.xAxis(timeTicks, axis.title);
  plot.yAxis(
    [
      { value: 0, text: "earlier" },
      { value: 1, text: "later" },
    ],
    "How it is used",
  );
  plot.vertical(when.value, "zero");
  plot.line(
    curve.map(({ x }) => x),
    positions,
    "line",
  );
  for (const { x, position } of curve) plot.dot(x, position, markOf(shift), 3.5);

  /** @type {import("firth/charts/figure").KeyEntry[]} */
  const key = [
    {
      shape: "dot",
      style: markOf(shift),
      text: `Its uses in one stretch of time. The verdict: ${verdictName(shift)}.`,
    },
    { shape: "line", style: "zero", text: `The likeliest date of the change, ${when.text}.` },
    { shape: "area", style: "band", text: ABOUT_INTERVAL },
  ];
  const title = `How the use of ${quoted(word)} changed ${subject}`;
  const explanation =
    "“Earlier” is the average use before that date, and “later” the average use from then on. " +
    "A step means a sudden change, and a slope a gradual one. The fainter the change, the " +
    "nearer to the middle the dots lie.";
  const rows = [
    ["Word", "From", "To", "Uses", "Position (0 is the earlier use, 1 the later)"],
    ...curve.map(({ first, last, uses, position }) => [word, first, last, uses, position]),
  ];
  return figure(
    plot.picture,
    { title, key, explanation },
    csvButton(() => ({ title, rows })),
  );
}

/** @param {number} row */
function wordEntry(row) {
  const shift = shifts[row];
  const { change } = shift;
  const verdict = [...verdictParagraphs(shift), html("p", {}, shift.note)];
  const basis = note(basisOf(shift));
  if (!change) return [...verdict, html("p", {}, "So it has no date of change."), basis];

  const { when, low, high, neighbours, quotations, curve } = change;
  const range = low.text === high.text ? "" : `, probably between ${low.text} and ${high.text}`;
  return [
    html("p", { class: "date" }, `Its use changed around ${when.text}${range}.`),
    ...verdict,
    ...contexts(`Before ${when.text}`, neighbours.before, quotations, "before"),
    ...contexts(`From ${when.text} on`, neighbours.after, quotations, "after"),
    curve.length ? curveFigure(shift, change) : note("Only the most changed words have a picture."),
    basis,
  ];
}

function overview() {
  const changed = shifts.filter(differs);
  const drawn = changed.slice(0, MOST_IN_A_PICTURE);
  if (!drawn.length) return html("p", {}, "No change was found, so there are no dates to draw.");
  const rows = drawn.map((shift) => {
    const { when, low, high } = /** @type {Change} */ (shift.change);
    return {
      name: shift.word,
      value: when.value,
      low: low.value,
      high: high.value,
      style: markOf(shift),
    };
  });
  rows.sort((a, b) => a.value - b.value);
  const plot = frameFor(rows, timeRange);
  plot.xAxis(timeTicks, axis.title);
  drawRows(plot, rows);
  const which = drawn.length < changed.length ? `${drawn.length} largest changes` : "changes";
  return figure(plot.picture, {
    title: `The dates of the ${which}, ${subject}`,
    key: [...verdictKey(drawn), { shape: "line", style: "interval", text: ABOUT_INTERVAL }],
    explanation:
      "A dot is the date that best divides a word's uses into an earlier and a later kind. A " +
      "gradual change also gets one date, near its middle.",
  });
}

/** @type {import("firth/parts/table").Column<Shift>[]} */
const columns = [
  ...leadingColumns(shifts),
  {
    name: "Changed around",
    about: "The first date of the later use. It is given only where a change was found.",
    value: ({ change }) => change?.when.text ?? null,
    order: ({ change }) => change?.when.value ?? null,
    isNumber: true,
  },
  {
    name: "Likely range",
    about: ABOUT_INTERVAL,
    value: ({ change }) => change && likelyRange(change),
    order: ({ change }) => change && change.high.value - change.low.value,
    isNumber: true,
  },
  contextColumn(
    "Surroundings before",
    "Words that sum up what stands around it before that date.",
    ({ change }) => change?.neighbours.before ?? [],
  ),
  contextColumn("Surroundings after", undefined, ({ change }) => change?.neighbours.after ?? []),
  ...evidenceColumns(shifts, ABOUT_EFFECT),
  usesColumn(shifts),
];

const examples = lexicon.words.slice(0, 8);
startLookUp({ lexicon, examples, entry: wordEntry, wordAtFirst: examples[0] });
byId("pictures").append(overview());
startTable({
  subject,
  items: shifts,
  columns,
  subsets: verdictSubsets(shifts),
  pageSize: PAGE_SIZE,
});
openAtLinkedPlace();
