// Charts with a row for each word.

import { LETTER_WIDTH, Plot } from "firth/charts/plot";
import { chooseAndReveal } from "firth/core/address";
import { shortened } from "firth/core/dom";

/** @typedef {{name: string, value: number, low?: number | null, high?: number | null, style: string}} Row */

const ROW_HEIGHT = 21;
const LONGEST_NAME = 17;

/** Make a frame with room for the rows and their names. @param {Row[]} rows @param {import("firth/charts/plot").Range} xRange */
export function frameFor(rows, xRange, top = 4) {
  const letters = Math.max(...rows.map(({ name }) => shortened(name, LONGEST_NAME).length));
  const left = 16 + LETTER_WIDTH * Math.max(letters, 4);
  return new Plot({
    xRange,
    yRange: [rows.length, 0],
    height: ROW_HEIGHT * rows.length,
    left,
    top,
  });
}

/** Draw each row's name and dot, and its interval if it has one. @param {Plot} plot @param {Row[]} rows */
export function drawRows(plot, rows) {
  rows.forEach(({ name, value, low, high, style }, index) => {
    const y = index + 0.5;
    const text = shortened(name, LONGEST_NAME);
    const label = plot.write(plot.left - 9, plot.y(y) + 4, text, "end", "row-name");
    label.addEventListener("click", () => chooseAndReveal(name));
    plot.line([plot.xRange[0], value], [y, y], "leader");
    plot.line([low ?? value, high ?? value], [y, y], "interval");
    plot.dot(value, y, style);
  });
}
