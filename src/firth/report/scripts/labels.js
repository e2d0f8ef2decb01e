// Choosing the labels that fit.

/** @typedef {{text: string, x: number, y: number, kind: string, size: number, colour: number, word?: string}} Label */
/** @typedef {Label & {width: number, height: number}} Placed */

const [CELL, GAP, LINE] = [48, 6, 1.45];
const pen = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);
/** @type {Map<string, number>} */
const widths = new Map();

/** @param {Label} label */
function widthOf({ text, kind, size }) {
  const font = `${kind === "plain" ? 400 : 700} ${size}px system-ui, sans-serif`;
  if (!widths.has(font + text)) {
    pen.font = font;
    widths.set(font + text, pen.measureText(text).width + GAP);
  }
  return widths.get(font + text) ?? 0;
}

/** @param {Placed} box */
function cellsOf({ x, y, width, height }) {
  const cells = [];
  for (let row = Math.floor((y - height / 2) / CELL); row * CELL <= y + height / 2; row++) {
    for (let at = Math.floor((x - width / 2) / CELL); at * CELL <= x + width / 2; at++) {
      cells.push(row * 1000 + at);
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
 * The earlier labels go first. One that matters may step a few lines aside.
 * @param {Label[]} labels @param {number} width @param {number} height
 */
export function placeLabels(labels, width, height) {
  /** @type {Map<number, Placed[]>} */
  const grid = new Map();
  /** @type {Placed[]} */
  const placed = [];
  for (const label of labels) {
    if (label.x < 0 || label.x > width || label.y < 0 || label.y > height) continue;
    const size = { width: widthOf(label), height: LINE * label.size };
    const x = Math.max(size.width / 2, Math.min(label.x, width - size.width / 2));
    const steps = { plain: [0], region: [0, -1, 1] }[label.kind] ?? [0, -1, 1, -2, 2, -3, 3, -4, 4];
    for (const step of steps) {
      const box = { ...label, ...size, x, y: label.y + step * (size.height + 2) };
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
