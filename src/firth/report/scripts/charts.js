// A word's path, and values with their intervals.

import { shortened, svg } from "firth/dom";

/** @param {number} width @param {number} height @param {string} label @param {import("firth/dom").Child[]} parts */
function chart(width, height, label, parts) {
  const viewBox = `0 0 ${width} ${height}`;
  return svg("svg", { viewBox, class: "chart", role: "img", "aria-label": label }, ...parts);
}

/** @param {{name: string, distance: number | null, chance: number | null}[]} steps @param {string} word */
export function pathChart(steps, word) {
  const [left, width, bottom] = [34, 330, 150];
  const slot = (width - left) / steps.length;
  /** @param {number} distance */
  const y = (distance) => bottom - (Math.min(distance, 1.05) / 1.05) * (bottom - 8);
  const every = Math.ceil(70 / slot);
  const known = steps.flatMap(({ distance, chance }, at) =>
    distance === null
      ? []
      : [
          {
            cx: left + slot * (at + 0.5),
            cy: y(distance),
            isBeyond: chance !== null && distance > chance,
          },
        ],
  );
  return chart(width, bottom + 24, `How far ${word} has moved by each slice`, [
    ...steps.map(
      ({ chance }, at) =>
        chance !== null &&
        svg("rect", {
          x: left + slot * at,
          y: y(chance),
          width: slot,
          height: bottom - y(chance),
          class: "band",
        }),
    ),
    ...[0, 0.5, 1].flatMap((tick) => [
      svg("line", { x1: left, x2: width, y1: y(tick), y2: y(tick), class: "rule" }),
      svg("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, String(tick)),
    ]),
    svg("polyline", { points: known.map(({ cx, cy }) => `${cx},${cy}`).join(" "), class: "line" }),
    ...known.map(({ cx, cy, isBeyond }) =>
      svg("circle", { cx, cy, r: 4.5, class: isBeyond ? "mark full" : "mark" }),
    ),
    ...steps.map(
      ({ name }, at) =>
        at % every === 0 &&
        svg(
          "text",
          { x: left + slot * (at + 0.5), y: bottom + 18, "text-anchor": "middle" },
          shortened(name, Math.floor((slot * every) / 6.6)),
        ),
    ),
  ]);
}

/** @param {{name: string, value: number, low?: number, high?: number, isFull: boolean}[]} rows @param {string} label */
export function dotChart(rows, label) {
  const [left, width, line] = [150, 380, 22];
  const numbers = [0, ...rows.flatMap(({ value, low = value, high = value }) => [low, high])];
  const [least, most] = [Math.min(...numbers), Math.max(...numbers)];
  /** @param {number} value */
  const x = (value) => left + ((value - least) / (most - least || 1)) * (width - left - 20);
  const bottom = line * rows.length;
  const ticks = [0, ...[least, most].filter((own) => Math.abs(x(own) - x(0)) > 36)];
  return chart(width, bottom + line, label, [
    ...ticks.flatMap((tick) => [
      svg("line", { x1: x(tick), x2: x(tick), y1: 0, y2: bottom, class: "rule" }),
      svg(
        "text",
        { x: x(tick), y: bottom + 15, "text-anchor": "middle" },
        tick ? tick.toFixed(2) : "0",
      ),
    ]),
    ...rows.flatMap(({ name, value, low = value, high = value, isFull }, at) => {
      const y = line * (at + 0.5);
      return [
        svg("text", { x: left - 12, y: y + 4, "text-anchor": "end" }, shortened(name, 20)),
        svg("line", { x1: x(low), x2: x(high), y1: y, y2: y, class: "line" }),
        svg("circle", { cx: x(value), cy: y, r: 4.5, class: isFull ? "mark full" : "mark" }),
      ];
    }),
  ]);
}
