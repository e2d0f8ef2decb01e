// What every tested word has: a verdict, and the evidence for it. A word has one verdict, and its
// sentence, its row in the table and its mark in every picture all come from that.

import { wordLink } from "firth/core/address";
import { html, pageData } from "firth/core/dom";
import { capitalised, counted, decimal, formatNumber } from "firth/core/wording";

/**
 * @typedef {object} Test
 * @property {string} word
 * @property {number} verdict Its place in `VERDICTS`.
 * @property {number | null} effect
 * @property {number | null} pValue
 * @property {number | null} percentile
 * @property {string | null} [carriedBy] The one group on which the effect mostly rests.
 */

/** @type {{name: string, meaning: string}[]} */
const VERDICTS = pageData().verdictNames;
export const STANDS_OUT = 0;
export const DIFFERS = 1;
const NO_DIFFERENCE = 2;
const MARKS = ["mark standing-out", "mark full", "mark", "mark untested"];
const SMALLEST_P = 0.001;
const TEMPTING_P = 0.05;

/** Tell whether a word differs by more than chance. @param {Test} test */
export function differs({ verdict }) {
  return verdict <= DIFFERS;
}

/** @param {Test} test */
export function verdictName({ verdict }) {
  return VERDICTS[verdict].name;
}

/** Give the classes of a word's dot. @param {Test} test */
export function markOf({ verdict }) {
  return MARKS[verdict];
}

/** Give the key to these words' dots. @param {Test[]} tests @returns {import("firth/charts/figure").KeyEntry[]} */
export function verdictKey(tests) {
  const verdicts = [...new Set(tests.map((test) => test.verdict))].sort();
  return verdicts.map((verdict) => {
    const { name, meaning } = VERDICTS[verdict];
    return { shape: "dot", style: MARKS[verdict], text: `${capitalised(name)}. ${meaning}` };
  });
}

/** @param {number} pValue */
function formatP(pValue) {
  return pValue <= SMALLEST_P ? `≤ ${SMALLEST_P}` : String(pValue);
}

/** A small p-value is often the least that its test can give, so it is stated as a bound. @param {number} pValue */
function howOften(pValue) {
  const isSmall = pValue <= 0.009;
  const times = isSmall ? Math.max(Math.ceil(1000 * pValue), 1) : Math.round(100 * pValue);
  const count = times === 1 ? "once" : `${times} times`;
  return isSmall ? `at most ${count} in 1,000 tries` : `about ${count} in 100 tries`;
}

/** @param {Test} test */
function evidence(test) {
  const { verdict, pValue, percentile, carriedBy } = test;
  const sentences = [];
  if (pValue !== null && verdict <= NO_DIFFERENCE) {
    sentences.push(`Chance alone would give so large a difference ${howOften(pValue)}.`);
    if (verdict === NO_DIFFERENCE && pValue <= TEMPTING_P) {
      sentences.push("That is not rare enough, as some of the words tested are bound to be lucky.");
    }
  }
  if (percentile !== null && differs(test)) {
    const share = percentile === 100 ? "all" : `${Math.floor(percentile)}%`;
    sentences.push(`Of the words that are about as common, ${share} differ less.`);
  }
  if (carriedBy) sentences.push(`Take care: this rests mostly on one source (${carriedBy}).`);
  return sentences.join(" ");
}

/** State a word's verdict and its evidence. @param {Test} test */
export function verdictParagraphs(test) {
  const { name, meaning } = VERDICTS[test.verdict];
  const label = html(
    "b",
    { class: test.verdict === STANDS_OUT && "flag" },
    `${capitalised(name)}.`,
  );
  return [html("p", { class: "finding" }, label, " ", meaning), html("p", {}, evidence(test))];
}

/**
 * Give the columns with which every table starts.
 * @param {Test[]} tests @returns {import("firth/parts/table").Column<Test>[]}
 */
export function leadingColumns(tests) {
  const given = VERDICTS.filter((_, verdict) => tests.some((test) => test.verdict === verdict));
  const meanings = given.map(({ name, meaning }) => `“${capitalised(name)}”: ${meaning}`);
  return [
    { name: "Word", value: ({ word }) => word, cell: ({ word }) => wordLink(word) },
    {
      name: "Verdict",
      about: meanings.join(" "),
      value: verdictName,
      order: ({ verdict }) => verdict,
      cell: (test) =>
        html(
          "span",
          { class: `verdict${test.verdict === STANDS_OUT ? " flag" : ""}` },
          verdictName(test),
        ),
    },
  ];
}

/**
 * Give the columns of the evidence, without those that no word has.
 * @param {Test[]} tests @param {string} aboutEffect
 */
export function evidenceColumns(tests, aboutEffect) {
  /** @type {import("firth/parts/table").Column<Test>[]} */
  const columns = [
    {
      name: "Size of difference",
      about: aboutEffect,
      value: ({ effect }) => effect,
      cell: ({ effect }) => effect !== null && decimal(effect, 3),
      isNumber: true,
    },
    {
      name: "Percentile",
      about: "Out of 100 words that are about as common, how many differ less than this one.",
      value: ({ percentile }) => percentile,
      cell: ({ percentile }) => percentile !== null && String(Math.floor(percentile)),
      isNumber: true,
    },
    {
      name: "By chance (p)",
      about:
        "How often chance alone would give so large a difference: 0.01 is once in 100 tries. " +
        "The verdict is stricter when many words are tested, as some are bound to be lucky.",
      value: ({ pValue }) => pValue,
      cell: ({ pValue }) => pValue !== null && formatP(pValue),
      isNumber: true,
    },
    {
      name: "Mostly from",
      about: "The one source, such as an author, on which the difference mostly rests.",
      value: ({ carriedBy }) => carriedBy ?? null,
    },
  ];
  return columns.filter((column) => tests.some((test) => column.value(test) !== null));
}

/** Explain why a very common word has fewer uses here than in the texts. @param {number} uses */
function aboutSampling(uses) {
  const { mostUses } = pageData();
  // Some of a sample's uses can be left out later, so its size is not exactly `mostUses`.
  if (uses < mostUses / 2) return "";
  return ` If a word has over ${formatNumber(mostUses)} uses, an even sample of them is taken.`;
}

/** Say how much text a test rests on. @param {{uses: number, documents: number}} test */
export function basisOf({ uses, documents }) {
  const basis = `This rests on ${counted(uses, "uses")} in ${counted(documents, "documents")}.`;
  return basis + aboutSampling(uses);
}

/** @param {{uses: number}[]} tests @returns {import("firth/parts/table").Column<{uses: number}>} */
export function usesColumn(tests) {
  const most = tests.reduce((highest, { uses }) => Math.max(highest, uses), 0);
  const about = `How many of its uses were compared.${aboutSampling(most)}`;
  return { name: "Uses", about, value: ({ uses }) => uses, isNumber: true };
}

/** Give the choices of rows, the narrowest first. @param {Test[]} tests */
export function verdictSubsets(tests) {
  /** @type {import("firth/parts/table").Subset<Test>[]} */
  const subsets = [
    { id: "out", name: "Words that stand out", has: ({ verdict }) => verdict === STANDS_OUT },
    { id: "differ", name: "Words that differ by more than chance", has: differs },
  ];
  const offered = subsets.filter(({ has }) => tests.some(has));
  return [...offered, { id: "all", name: "All words", has: () => true }];
}
