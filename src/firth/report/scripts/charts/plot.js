// A frame with two axes, in which the charts draw.

import { svg } from "firth/core/dom";
import { decimal } from "firth/core/wording";

/** @typedef {[low: number, high: number]} Range */
/** @typedef {{value: number, text: string}} Tick */

export const WIDTH = 380;
export const LETTER_WIDTH = 7.4; // A generous guess, in the charts' font.
const RIGHT_MARGIN = 22;
const BOTTOM_MARGIN = 42;

/** Give the range that holds all the values, with a little room at each end. @param {number[]} values @returns {Range} */
export function rangeOf(values) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const room = (high - low || 1) / 25;
  return [low - room, high + room];
}

/** Choose round numbers within a range. @param {Range} range @returns {Tick[]} */
export function roundTicks([low, high], { most = 5, leastStep = 0 } = {}) {
  const shortest = Math.max((high - low) / most, leastStep);
  const power = 10 ** Math.floor(Math.log10(shortest));
  const factors = power >= 10 ? [1, 2, 2.5, 5] : [1, 2, 5]; // 25 is round, but 2.5 is not.
  const step = power * (factors.find((factor) => factor * power >= shortest) ?? 10);
  const places = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  const ticks = [];
  for (let index = Math.ceil(low / step - 1e-9); index * step <= high + step / 1e6; index++) {
    ticks.push({ value: index * step, text: index ? decimal(index * step, places) : "0" });
  }
  return ticks;
}

export class Plot {
  /** @param {{xRange: Range, yRange: Range, height: number, left?: number, top?: number}} frame */
  constructor({ xRange, yRange, height, left = 52, top = 8 }) {
    this.xRange = xRange;
    this.yRange = yRange;
    this.left = left;
    this.right = WIDTH - RIGHT_MARGIN;
    this.top = top;
    this.bottom = top + height;
    const viewBox = `0 0 ${WIDTH} ${this.bottom + BOTTOM_MARGIN}`;
    this.picture = svg("svg", { viewBox, class: "chart", role: "img" });
  }

  /** @param {number} value */
  x(value) {
    const [low, high] = this.xRange;
    return this.left + ((value - low) / (high - low)) * (this.right - this.left);
  }

  /** @param {number} value */
  y(value) {
    const [low, high] = this.yRange;
    return this.bottom - ((value - low) / (high - low)) * (this.bottom - this.top);
  }

  /** Write at a place that is given in pixels. @param {number} x @param {number} y @param {string} text */
  write(x, y, text, anchor = "middle", style = "") {
    const element = svg("text", { x, y, "text-anchor": anchor, class: style }, text);
    this.picture.append(element);
    return element;
  }

  /** @param {Tick[]} ticks @param {string} title */
  xAxis(ticks, title) {
    for (const { value, text } of ticks) {
      this.vertical(value, "rule");
      this.write(this.x(value), this.bottom + 16, text);
    }
    const middle = Math.min(
      (this.left + this.right) / 2,
      WIDTH - (LETTER_WIDTH * title.length) / 2,
    );
    this.write(Math.max(middle, WIDTH / 2), this.bottom + 35, title, "middle", "axis-title");
  }

  /** @param {Tick[]} ticks @param {string} title */
  yAxis(ticks, title) {
    for (const { value, text } of ticks) {
      this.line(this.xRange, [value, value], "rule");
      this.write(this.left - 5, this.y(value) + 4, text, "end");
    }
    const label = this.write(-(this.top + this.bottom) / 2, 12, title, "middle", "axis-title");
    label.setAttribute("transform", "rotate(-90)");
  }

  /** @param {number[]} xs @param {number[]} ys @param {string} style */
  line(xs, ys, style) {
    const corners = xs.map((x, index) => `${this.x(x).toFixed(1)},${this.y(ys[index]).toFixed(1)}`);
    this.picture.append(svg("polyline", { points: corners.join(" "), class: style }));
  }

  /** @param {number} x @param {string} style */
  vertical(x, style) {
    this.line([x, x], this.yRange, style);
  }

  /** Shade the whole height between two values of x. @param {number} from @param {number} to */
  band(from, to) {
    const width = Math.max(this.x(to) - this.x(from), 2);
    const box = { x: this.x(from), y: this.top, width, height: this.bottom - this.top };
    this.picture.append(svg("rect", { ...box, class: "band" }));
  }

  /** @param {number} x @param {number} y @param {string} style */
  dot(x, y, style, radius = 4.5) {
    this.picture.append(svg("circle", { cx: this.x(x), cy: this.y(y), r: radius, class: style }));
  }
}
