// The map of words, which can be panned and zoomed. `word_map.py` lays it out.

import { amend, get, go, watch } from "firth/core/address";
import { byId, html, shortened, show, svg } from "firth/core/dom";
import { followGestures } from "firth/map/gestures";
import { placeLabels } from "firth/map/labels";
import { pictureButtons } from "firth/parts/save";

/** @typedef {{word: string, x: number, y: number, colour: number}} Point */
/** @typedef {{name: string, x: number, y: number, colour: number}} Region */
/** @typedef {{points: Point[], regions: Region[]}} Layout */
/** @typedef {import("firth/map/labels").Label} Label */

const MARGIN = 36; // In pixels.
const TAP_REACH = 24; // In pixels.
const MOST_ZOOM = 200;
const ZOOM_ON_A_WORD = 4;
const ZOOM_WITH_REGIONS = 2; // The regions' names show up to this zoom.
const MOST_SHOWN_WHOLE = 200; // A map with more words zooms in on the chosen one.

export class WordMap {
  /** @param {Layout} layout In a unit square. The earlier points get their labels first. */
  constructor({ points, regions }) {
    this.points = points;
    this.regions = regions;
    this.pointOf = new Map(points.map((point) => [point.word, point]));
    this.view = { x: 0.5, y: 0.5, zoom: 1 };
    /** @type {Point[]} The chosen word, then its neighbours. */
    this.highlighted = [];
    /** @type {import("firth/map/labels").Placed[]} */
    this.labels = [];
    this.frame = 0;
    this.timer = 0;
    this.surface = /** @type {SVGSVGElement} */ (document.querySelector("#map"));
    this.size = this.surface.getBoundingClientRect();
    followGestures(this.surface, this);
    new ResizeObserver(() => this.draw()).observe(this.surface);
    byId("zoom-in").onclick = () => this.zoom(1.5);
    byId("zoom-out").onclick = () => this.zoom(1 / 1.5);
    byId("reset").onclick = () => this.reset();
    byId("map-tools").append(...pictureButtons(() => this.surface, "map"));
    byId("regions")?.append(...regions.map((region) => html("li", {}, this.regionButton(region))));
    watch(["view"], () => this.readView());
  }

  /** @param {Region} region */
  regionButton({ name, x, y, colour }) {
    const click = () => {
      go({ view: `${x},${y},${ZOOM_ON_A_WORD}` });
      this.surface.scrollIntoView({ block: "nearest" });
    };
    return html("button", { class: `c${colour}`, dir: "auto", click }, name);
  }

  /** Go to the view that the address gives, or else to the chosen word. */
  readView() {
    const [x, y, zoom] = get("view").split(",").map(Number);
    const [chosen] = this.highlighted;
    clearTimeout(this.timer);
    if (zoom >= 1 && zoom <= MOST_ZOOM && Number.isFinite(x + y)) this.view = { x, y, zoom };
    else if (chosen && this.points.length > MOST_SHOWN_WHOLE)
      this.view = { ...chosen, zoom: ZOOM_ON_A_WORD };
    else this.view = { x: 0.5, y: 0.5, zoom: 1 };
    this.draw();
  }

  /** @param {Point[]} points */
  highlight(points) {
    this.highlighted = points;
    this.readView();
  }

  /** Give the pixels that the unit square takes up, across and down. */
  scales() {
    const { width, height } = this.size;
    return [width, height].map((length) => Math.max(length - 2 * MARGIN, 1) * this.view.zoom);
  }

  /** @template {{x: number, y: number}} T @param {T[]} points */
  onScreen(points) {
    const [across, down] = this.scales();
    return points.map((point) => ({
      ...point,
      x: this.size.width / 2 + (point.x - this.view.x) * across,
      y: this.size.height / 2 + (point.y - this.view.y) * down,
    }));
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    const [across, down] = this.scales();
    this.view.x = Math.max(0, Math.min(this.view.x - dx / across, 1));
    this.view.y = Math.max(0, Math.min(this.view.y - dy / down, 1));
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.draw());
    // Browsers refuse many changes of the address in a row.
    clearTimeout(this.timer);
    const view = [this.view.x, this.view.y, this.view.zoom].map((part) => part.toFixed(4)).join();
    this.timer = setTimeout(() => amend({ view }), 200);
  }

  /** Zoom so that the point under x and y stays there. @param {number} factor */
  zoom(factor, x = this.size.width / 2, y = this.size.height / 2) {
    const before = this.view.zoom;
    this.view.zoom = Math.max(1, Math.min(before * factor, MOST_ZOOM));
    const growth = this.view.zoom / before - 1;
    this.pan((this.size.width / 2 - x) * growth, (this.size.height / 2 - y) * growth);
  }

  reset() {
    go({ view: "0.5,0.5,1" });
    this.readView();
  }

  /**
   * Choose the word at a place, or zoom in on the region that is named there. Without a place,
   * choose the word nearest the middle.
   * @param {number} [x] @param {number} [y]
   */
  tap(x, y) {
    const tapX = x ?? this.size.width / 2;
    const tapY = y ?? this.size.height / 2;
    const label = this.labels.find(
      (box) => 2 * Math.abs(box.x - tapX) < box.width && 2 * Math.abs(box.y - tapY) < box.height,
    );
    if (label) {
      if (label.word) this.chooseInPlace(label.word);
      else this.zoom(ZOOM_ON_A_WORD / this.view.zoom, tapX, tapY);
      return;
    }
    /** @param {Point} point */
    const distance = (point) => Math.hypot(point.x - tapX, point.y - tapY);
    const nearest = this.onScreen(this.points).reduce((a, b) =>
      distance(b) < distance(a) ? b : a,
    );
    if (x === undefined || distance(nearest) < TAP_REACH) this.chooseInPlace(nearest.word);
  }

  /** Show a word's details without moving the map. @param {string} word */
  chooseInPlace(word) {
    go({ word, view: `${this.view.x},${this.view.y},${this.view.zoom}` });
  }

  /** List the labels to try, the most wanted first. @param {Point[]} visible @returns {Label[]} */
  wantedLabels(visible) {
    const [chosen, ...neighbours] = this.onScreen(this.highlighted);
    const labels = neighbours.map((point) => wordLabel(point, "near", 14));
    if (chosen) labels.unshift(wordLabel(chosen, "chosen", 18));
    if (this.view.zoom < ZOOM_WITH_REGIONS) {
      const size = this.size.width < 600 ? 12 : 15;
      for (const region of this.onScreen(this.regions)) {
        labels.push({ ...region, text: region.name, kind: "region", size });
      }
    }
    const highlighted = new Set(this.highlighted.map((point) => point.word));
    for (const point of visible) {
      if (!highlighted.has(point.word)) labels.push(wordLabel(point, "plain", 12));
    }
    return labels;
  }

  draw() {
    this.size = this.surface.getBoundingClientRect();
    const { width, height } = this.size;
    const visible = this.onScreen(this.points).filter(
      ({ x, y }) => x > 0 && x < width && y > 0 && y < height,
    );
    this.labels = placeLabels(this.wantedLabels(visible), width, height);
    const texts = this.labels.map(({ x, y, text, kind, size, colour }) =>
      svg("text", { x, y, class: `${kind} c${colour}`, "font-size": size }, text),
    );
    this.surface.setAttribute("viewBox", `0 0 ${width} ${height}`);
    show(this.surface, ...dots(visible), ...linesToNeighbours(this.labels), ...texts);
  }
}

/** @param {Point} point @param {string} kind @param {number} size @returns {Label} */
function wordLabel(point, kind, size) {
  return { ...point, text: shortened(point.word, 24), kind, size };
}

/** Draw all the dots of a colour as one path, since thousands of elements would be slow. @param {Point[]} points */
function dots(points) {
  /** @type {string[]} */
  const pathOfColour = [];
  for (const { x, y, colour } of points) {
    pathOfColour[colour] ??= "";
    pathOfColour[colour] += `M${x.toFixed(1)} ${y.toFixed(1)}h0`;
  }
  return pathOfColour.map((d, colour) => svg("path", { d, class: `dots c${colour}` }));
}

/** @param {Label[]} labels */
function linesToNeighbours(labels) {
  const chosen = labels.find((label) => label.kind === "chosen");
  if (!chosen) return [];
  return labels
    .filter((label) => label.kind === "near")
    .map(({ x, y }) => svg("line", { x1: chosen.x, y1: chosen.y, x2: x, y2: y, class: "tie" }));
}
