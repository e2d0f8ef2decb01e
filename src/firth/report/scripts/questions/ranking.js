// A list of words with their cosines.

import { wordLink } from "firth/core/address";
import { html } from "firth/core/dom";
import { decimal } from "firth/core/wording";
import { csvButton, toolbar } from "firth/parts/save";

export const RANKED = 10;

/**
 * @param {{word: string, cosine: number}[]} found
 * @param {object} names
 * @param {string} names.title The name of the saved file.
 * @param {string[]} names.headings Those of the words and of their cosines.
 * @param {string[]} names.question A heading and a value, which every saved row repeats.
 */
export function ranking(found, { title, headings, question }) {
  const [wordHeading, cosineHeading] = headings;
  const head = html(
    "tr",
    {},
    html("th", { scope: "col" }, wordHeading),
    html("th", { scope: "col", class: "number" }, cosineHeading),
  );
  const lines = found.map(({ word, cosine }) =>
    html(
      "tr",
      {},
      html("td", {}, wordLink(word)),
      html("td", { class: "number" }, decimal(cosine, 3)),
    ),
  );
  const rows = [
    [question[0], "Rank", wordHeading, `${cosineHeading} (cosine)`],
    ...found.map(({ word, cosine }, index) => [
      question[1],
      index + 1,
      word,
      Number(cosine.toFixed(3)),
    ]),
  ];
  return {
    table: html(
      "table",
      { class: "ranking" },
      html("thead", {}, head),
      html("tbody", {}, ...lines),
    ),
    tools: toolbar(csvButton(() => ({ title, rows }))),
  };
}
