// Two small charts: a word's path through the slices, and values with their intervals.

import { shortened, svg } from "firth/core/dom";

/** @typedef {{name: string, distance: number | null, chance: number | null}} Step */
/** @typedef {{name: string, value: number, low?: number, high?: number, isFilled: boolean}} Dot */

const PATH = { left: 34, width: 330, top: 8, bottom: 150, longestDistance: 1.05 };
const DOTS = { left: 150, width: 380, right: 20, rowHeight: 22 };
const LETTER_WIDTH = 6.6;
const NARROWEST_NAME = 70;
const LEAST_GAP_OF_TICKS = 36;

/** @param {number} width @param {number} height @param {string} label @param {SVGElement[]} parts */
function chart(width, height, label, parts) {
  const viewBox = `0 0 ${width} ${height}`;
  return svg("svg", { viewBox, class: "chart", role: "img", "aria-label": label }, ...parts);
}

/** @param {number} cx @param {number} cy @param {boolean} isFilled */
function circle(cx, cy, isFilled) {
  return svg("circle", { cx, cy, r: 4.5, class: isFilled ? "mark full" : "mark" });
}

/**
 * Draw a word's distance in each slice, over a grey bar for the distances that chance gives.
 * @param {Step[]} steps @param {string} word
 */
export function pathChart(steps, word) {
  const { left, width, top, bottom, longestDistance } = PATH;
  const sliceWidth = (width - left) / steps.length;
  const slicesPerName = Math.ceil(NARROWEST_NAME / sliceWidth);
  const lettersInName = Math.floor((sliceWidth * slicesPerName) / LETTER_WIDTH);
  /** @param {number} distance */
  const yOf = (distance) => bottom - Math.min(distance / longestDistance, 1) * (bottom - top);

  const bars = [];
  const corners = [];
  const circles = [];
  const names = [];
  for (const [index, { name, distance, chance }] of steps.entries()) {
    const start = left + sliceWidth * index;
    const middle = start + sliceWidth / 2;
    if (chance !== null) {
      const y = yOf(chance);
      bars.push(svg("rect", { x: start, y, width: sliceWidth, height: bottom - y, class: "band" }));
    }
    if (distance !== null) {
      corners.push(`${middle},${yOf(distance)}`);
      circles.push(circle(middle, yOf(distance), chance !== null && distance > chance));
    }
    if (index % slicesPerName === 0) {
      const place = { x: middle, y: bottom + 18, "text-anchor": "middle" };
      names.push(svg("text", place, shortened(name, lettersInName)));
    }
  }
  const grid = [0, 0.5, 1].flatMap((tick) => [
    svg("line", { x1: left, x2: width, y1: yOf(tick), y2: yOf(tick), class: "rule" }),
    svg("text", { x: left - 6, y: yOf(tick) + 4, "text-anchor": "end" }, String(tick)),
  ]);
  const line = svg("polyline", { points: corners.join(" "), class: "line" });
  const label = `How far ${word} has moved by each slice`;
  return chart(width, bottom + 24, label, [...bars, ...grid, line, ...circles, ...names]);
}

/** Draw a row for each value, with its interval if it has one. @param {Dot[]} dots @param {string} label */
export function dotChart(dots, label) {
  const { left, width, right, rowHeight } = DOTS;
  const ends = dots.flatMap(({ value, low = value, high = value }) => [low, high]);
  const least = Math.min(0, ...ends);
  const most = Math.max(0, ...ends);
  /** @param {number} value */
  const xOf = (value) => left + ((value - least) / (most - least || 1)) * (width - left - right);
  const bottom = rowHeight * dots.length;

  const outerTicks = [least, most].filter(
    (tick) => Math.abs(xOf(tick) - xOf(0)) > LEAST_GAP_OF_TICKS,
  );
  const grid = [0, ...outerTicks].flatMap((tick) => {
    const x = xOf(tick);
    const text = tick === 0 ? "0" : tick.toFixed(2);
    return [
      svg("line", { x1: x, x2: x, y1: 0, y2: bottom, class: "rule" }),
      svg("text", { x, y: bottom + 15, "text-anchor": "middle" }, text),
    ];
  });
  const rows = dots.flatMap(({ name, value, low = value, high = value, isFilled }, index) => {
    const y = rowHeight * (index + 0.5);
    return [
      svg("text", { x: left - 12, y: y + 4, "text-anchor": "end" }, shortened(name, 20)),
      svg("line", { x1: xOf(low), x2: xOf(high), y1: y, y2: y, class: "line" }),
      circle(xOf(value), y, isFilled),
    ];
  });
  return chart(width, bottom + rowHeight, label, [...grid, ...rows]);
}
