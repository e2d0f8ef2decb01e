// A word's surroundings: words that sum them up, and passages, if the user asked for those.

import { html, withCommas } from "firth/core/dom";

/** @typedef {{before: string, match: string, after: string, source: string, slice: string}} Quotation */

const WORDS_IN_TABLE = 4;

/** Show those of one slice or group. @param {Quotation[]} all @param {string} slice */
export function quotations(all, slice) {
  return all
    .filter((quotation) => quotation.slice === slice)
    .map(({ before, match, after, source }) =>
      html(
        "blockquote",
        { dir: "auto" },
        `…${before}`,
        html("mark", {}, match),
        `${after}… `,
        html("cite", {}, source),
      ),
    );
}

/**
 * Show the words that sum up a word's surroundings in one group, and its passages there.
 * @param {string} heading @param {string[]} near @param {Quotation[]} all @param {string} slice
 */
export function contexts(heading, near, all, slice) {
  const name = html("b", {}, html("bdi", {}, heading), ": ");
  const words = asList(near);
  return [
    near.length > 0 &&
      html("p", { class: "near" }, name, "its surroundings suggest ", ...words, "."),
    ...quotations(all, slice),
  ];
}

/**
 * Make a table's column for such words.
 * @template T
 * @param {string} name @param {string | undefined} about @param {(item: T) => string[]} near
 * @returns {import("firth/parts/table").Column<T>}
 */
export function contextColumn(name, about, near) {
  /** @param {T} item */
  const cell = (item) => html("span", {}, ...asList(near(item).slice(0, WORDS_IN_TABLE)));
  return { name, about, value: (item) => near(item).join(" "), cell };
}

/** @param {string[]} words */
function asList(words) {
  return withCommas(words.map((word) => html("bdi", {}, word)));
}
