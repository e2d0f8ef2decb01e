// Where words lie on the line from one pole to another. A word's lean is its cosine with that line.

import { figure } from "firth/charts/figure";
import { roundTicks, WIDTH } from "firth/charts/plot";
import { drawRows, frameFor } from "firth/charts/rows";
import { wordLinks } from "firth/core/address";
import { html, note, shortened } from "firth/core/dom";
import { quotedList } from "firth/core/wording";
import { csvButton } from "firth/parts/save";

/** @typedef {{name: string, value: number, style: string}} Place */

const WORDS_AT_EACH_POLE = 8;
const FREQUENT_WORDS = 5000; // The words at the poles, and the usual lean, are sought among these.
const SHARE_WITH_USUAL_LEAN = 0.9;
const NO_LEAN = 0.02;
const LONGEST_POLE = 18;

/** Find the frequent words that lie furthest each way. @param {Float32Array} leans @param {number[]} poles */
function rowsAtEnds(leans, poles) {
  const rows = [...leans.subarray(0, FREQUENT_WORDS).keys()].filter((row) => !poles.includes(row));
  rows.sort((a, b) => leans[a] - leans[b]);
  return [...new Set([...rows.slice(0, WORDS_AT_EACH_POLE), ...rows.slice(-WORDS_AT_EACH_POLE)])];
}

/**
 * Say which words lean which way.
 * @param {Place[]} places @param {string[]} poles @param {number} usual The most that most words lean.
 */
function finding(places, [from, to], usual) {
  /** @param {number} lean */
  const describe = (lean) => {
    if (Math.abs(lean) < NO_LEAN) return "towards neither";
    return `${Math.abs(lean) > usual ? "clearly" : "a little"} towards ${lean < 0 ? from : to}`;
  };
  /** @type {Map<string, string[]>} */
  const wordsByLean = new Map();
  for (const { name, value } of places.toSorted((a, b) => Math.abs(b.value) - Math.abs(a.value))) {
    wordsByLean.set(describe(value), [...(wordsByLean.get(describe(value)) ?? []), name]);
  }
  const sentences = [...wordsByLean].map(
    ([lean, words]) => `${quotedList(words)} ${words.length === 1 ? "leans" : "lean"} ${lean}.`,
  );
  return sentences.join(" ");
}

/** @param {Place[]} places @param {string[][]} poles @param {number} usual @param {number} limit */
function chart(places, [from, to], usual, limit) {
  const plot = frameFor(places, [-limit, limit], 24);
  plot.band(-usual, usual);
  plot.xAxis(roundTicks([-limit, limit]), "Lean (0 is towards neither)");
  plot.vertical(0, "zero");
  const [start, end] = [from, to].map((words) => shortened(words.join(", "), LONGEST_POLE));
  const isShort = start.length + end.length <= LONGEST_POLE;
  plot.write(isShort ? plot.left : 0, 15, `← ${start}\u200e`, "start", "pole");
  plot.write(isShort ? plot.right : WIDTH, 15, `\u200e${end} →`, "end", "pole");
  drawRows(plot, places);
  return plot.picture;
}

/** @param {string[]} words @param {import("firth/core/vectors").Vectors} vectors @param {number[][]} rows */
export function answerPoles(words, vectors, [from, to, asked]) {
  const axis = vectors.direction([to], from);
  if (axis.every((number) => number === 0)) {
    const refusal = "The two poles are the same, so nothing lies between them. Change one of them.";
    return [html("p", { class: "unknown" }, refusal)];
  }
  const leans = vectors.cosines(axis);
  const places = (asked.length ? asked : rowsAtEnds(leans, [...from, ...to]))
    .map((row) => ({ name: words[row], value: leans[row], style: "mark full" }))
    .sort((a, b) => a.value - b.value);
  if (!places.length) return [html("p", {}, "There is no other word to place.")];

  // The scale depends only on the poles, so that it is the same whatever words are placed.
  const sizes = leans.map(Math.abs);
  const limit = Math.ceil(10 * sizes.reduce((a, b) => Math.max(a, b))) / 10;
  const frequent = sizes.slice(0, FREQUENT_WORDS).sort();
  const usual = frequent[Math.floor(SHARE_WITH_USUAL_LEAN * (frequent.length - 1))];

  const poles = [from, to].map((rows) => rows.map((row) => words[row]));
  const [start, end] = poles.map((pole) => quotedList(pole));
  const title = `Words on the line from ${start} to ${end}`;
  const rows = [
    ["Word", `Lean (cosine): below 0 towards ${start}, above 0 towards ${end}`],
    ...places.map(({ name, value }) => [name, Number(value.toFixed(3))]),
  ];
  /** @type {import("firth/charts/figure").Caption} */
  const caption = {
    title,
    key: [{ shape: "area", style: "band", text: "9 in 10 frequent words lie within this band" }],
    explanation:
      `A word left of 0 is used more like ${start}, and a word right of 0 more like ${end}. ` +
      "Within the band a word leans only a little, and beyond it clearly. The scale reaches as " +
      "far as any word leans.",
  };
  return [
    html("p", { class: "finding" }, finding(places, [start, end], usual)),
    figure(
      chart(places, poles, usual, limit),
      caption,
      csvButton(() => ({ title, rows })),
    ),
    note("Look up: ", wordLinks(places.map((place) => place.name)), "."),
  ];
}
