// Choosing the labels that fit on the map without overlapping. A grid of cells keeps this quick:
// a new label is checked only against those that touch its own cells.

import { clamped } from "firth/map/view";

/** @typedef {{text: string, x: number, y: number, kind: string, size: number, colour: number, word?: string}} Label */
/** @typedef {Label & {width: number, height: number}} Placed */

const CELL_SIZE = 48;
const GAP = 6;
const LINE_HEIGHT = 1.45;
/** @type {Record<string, number[][]>} Where a label may go, in steps across and down from its point. */
const STEPS = { plain: stepsWithin(0, 0), region: stepsWithin(0, 1) };
const STEPS_OF_HIGHLIGHTED = stepsWithin(3, 12);
const STEP_ACROSS = 40; // In pixels. A step down is one line.

/** List the steps up to these limits each way, the shortest first. @param {number} across @param {number} down */
function stepsWithin(across, down) {
  const steps = [];
  for (let column = -across; column <= across; column++) {
    for (let line = -down; line <= down; line++) steps.push([column, line]);
  }
  return steps.sort((a, b) => Math.hypot(2 * a[0], a[1]) - Math.hypot(2 * b[0], b[1]));
}

const canvas = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);
/** @type {Map<string, number>} */
const widths = new Map();

/** @param {Label} label */
function widthOf({ text, kind, size }) {
  const font = `${kind === "plain" ? 400 : 700} ${size}px system-ui, sans-serif`;
  if (!widths.has(font + text)) {
    canvas.font = font;
    widths.set(font + text, canvas.measureText(text).width + GAP);
  }
  return widths.get(font + text) ?? 0;
}

/** @param {Placed} box */
function cellsOf({ x, y, width, height }) {
  const cells = [];
  const firstRow = Math.floor((y - height / 2) / CELL_SIZE);
  const firstColumn = Math.floor((x - width / 2) / CELL_SIZE);
  for (let row = firstRow; row * CELL_SIZE <= y + height / 2; row++) {
    for (let column = firstColumn; column * CELL_SIZE <= x + width / 2; column++) {
      cells.push(row * 1000 + column);
    }
  }
  return cells;
}

/** @param {Placed} a @param {Placed} b */
function overlap(a, b) {
  return (
    2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height
  );
}

/**
 * Place the labels in their order, and leave out those for which there is no room.
 * @param {Label[]} labels @param {number} width @param {number} height
 */
export function placeLabels(labels, width, height) {
  /** @type {Map<number, Placed[]>} */
  const grid = new Map();
  /** @type {Placed[]} */
  const placed = [];
  for (const label of labels) {
    if (label.x < 0 || label.x > width || label.y < 0 || label.y > height) continue;
    const size = { width: widthOf(label), height: LINE_HEIGHT * label.size };
    for (const [across, down] of STEPS[label.kind] ?? STEPS_OF_HIGHLIGHTED) {
      const x = clamped(label.x + across * STEP_ACROSS, size.width / 2, width - size.width / 2);
      const box = { ...label, ...size, x, y: label.y + down * (size.height + 2) };
      if (2 * box.y < box.height || 2 * (height - box.y) < box.height) continue;
      const cells = cellsOf(box);
      if (cells.some((cell) => grid.get(cell)?.some((other) => overlap(box, other)))) continue;
      for (const cell of cells) grid.set(cell, [...(grid.get(cell) ?? []), box]);
      placed.push(box);
      break;
    }
  }
  return placed;
}
