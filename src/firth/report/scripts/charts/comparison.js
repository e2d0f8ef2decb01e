// The pictures of one word in a comparison. Both set it beside words that are about as common.

import { figure } from "firth/charts/figure";
import { LETTER_WIDTH, Plot, rangeOf, roundTicks } from "firth/charts/plot";
import { shortened } from "firth/core/dom";
import { counted, quoted } from "firth/core/wording";
import { markOf, verdictName } from "firth/parts/verdicts";

/** @typedef {import("firth/parts/verdicts").Test} Test */
/** @typedef {{name: string, distance: number | null, usual: number | null}} Step */

const GOLDEN_RATIO = 0.618034; // Its multiples spread the dots evenly over the strip's height.
const LONGEST_NAME = 12;

/** @param {Test} test @returns {import("firth/charts/figure").KeyEntry} */
function keyOf(test) {
  return { shape: "dot", style: markOf(test), text: `${quoted(test.word)}: ${verdictName(test)}` };
}

/**
 * Draw a word's effect among those of its placebo words.
 * @param {Test} test @param {Test[]} placebos @param {string} subject @param {string} explanation
 */
export function placeboFigure(test, placebos, subject, explanation) {
  const effects = placebos.map(({ effect }) => effect ?? 0);
  const xRange = rangeOf([0, test.effect ?? 0, ...effects]);
  const plot = new Plot({ xRange, yRange: [-0.1, 1.1], height: 56, left: 20 });
  plot.xAxis(roundTicks(xRange), "Size of difference");
  effects.forEach((effect, index) => {
    plot.dot(effect, (index * GOLDEN_RATIO) % 1, "other", 2.2);
  });
  plot.dot(test.effect ?? 0, 0.5, markOf(test), 7);
  const others = `${counted(placebos.length, "words")} about as common`;
  return figure(plot.picture, {
    title: `How much ${quoted(test.word)} differs ${subject}`,
    key: [keyOf(test), { shape: "dot", style: "other", text: others }],
    explanation,
  });
}

/** Draw a word's distance in each slice from the first that has it. @param {Test} test @param {Step[]} steps */
export function pathFigure(test, steps) {
  const highest = Math.max(...steps.flatMap(({ distance, usual }) => [distance ?? 0, usual ?? 0]));
  const yRange = rangeOf([0, highest]);
  const plot = new Plot({ xRange: [-0.5, steps.length - 0.5], yRange, height: 150 });

  const sliceWidth = plot.x(1) - plot.x(0);
  const letters = Math.min(Math.max(...steps.map(({ name }) => name.length)), LONGEST_NAME);
  const slicesPerName = Math.ceil((LETTER_WIDTH * letters) / sliceWidth);
  const names = steps.map(({ name }, value) => ({ value, text: shortened(name, LONGEST_NAME) }));
  const ticks = names.filter(({ value }) => value % slicesPerName === 0);
  plot.xAxis(ticks, "Texts, in order");
  plot.yAxis(roundTicks(yRange), "Distance");

  /** @param {"distance" | "usual"} measure @param {string} style */
  const drawLine = (measure, style) => {
    const known = [...steps.keys()].filter((index) => steps[index][measure] !== null);
    plot.line(
      known,
      known.map((index) => steps[index][measure] ?? 0),
      style,
    );
  };
  drawLine("usual", "line usual");
  drawLine("distance", "line");
  steps.forEach(({ distance }, index) => {
    if (distance !== null) plot.dot(index, distance, markOf(test));
  });
  const start = steps.find(({ distance }) => distance !== null)?.name;
  const key = [keyOf(test)];
  if (steps.some(({ usual }) => usual !== null)) {
    key.push({
      shape: "line",
      style: "line usual",
      text: "a typical word that is about as common",
    });
  }
  return figure(plot.picture, {
    title: `How far ${quoted(test.word)} has moved from its use in ${start}`,
    key,
    explanation:
      "A distance of 0 is the same use, and about 1 is as far as an unrelated word. Chance alone " +
      "moves every word somewhat.",
  });
}
