// The map of words.

import { amend, get, go, watch } from "firth/address";
import { byId, html, shortened, show, svg } from "firth/dom";
import { followGestures } from "firth/gestures";
import { placeLabels } from "firth/labels";
import { pictureButtons } from "firth/save";

/** @typedef {{word: string, x: number, y: number, colour: number}} Point */
/** @typedef {{name: string, x: number, y: number, colour: number}} Region */
/** @typedef {import("firth/labels").Label} Label */

const [MARGIN, MOST_ZOOM, ZOOM_ON_A_WORD, ZOOM_WITH_REGIONS, REACH] = [36, 200, 4, 2, 24];

export class WordMap {
  /** @param {{points: Point[], regions: Region[]}} layout In a unit square, by falling priority. */
  constructor({ points, regions }) {
    this.points = points;
    this.regions = regions;
    this.pointOf = new Map(points.map((point) => [point.word, point]));
    this.view = { x: 0.5, y: 0.5, zoom: 1 };
    /** @type {Point[]} The chosen word, then its neighbours. */
    this.stressed = [];
    /** @type {import("firth/labels").Placed[]} */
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
    byId("regions")?.append(...regions.map((region) => html("li", {}, this.button(region))));
    watch(["view"], () => this.readView());
  }

  /** @param {Region} region */
  button({ name, x, y, colour }) {
    const click = () => {
      go({ view: `${x},${y},${ZOOM_ON_A_WORD}` });
      this.surface.scrollIntoView({ block: "nearest" });
    };
    return html("button", { class: `c${colour}`, dir: "auto", click }, name);
  }

  readView() {
    const [x, y, zoom] = get("view").split(",").map(Number);
    const [chosen] = this.stressed;
    clearTimeout(this.timer);
    if (zoom >= 1 && zoom <= MOST_ZOOM && Number.isFinite(x + y)) this.view = { x, y, zoom };
    else if (chosen && this.points.length > 200) this.view = { ...chosen, zoom: ZOOM_ON_A_WORD };
    else this.view = { x: 0.5, y: 0.5, zoom: 1 };
    this.draw();
  }

  /** @param {Point[]} points */
  stress(points) {
    this.stressed = points;
    this.readView();
  }

  scales() {
    const { width, height } = this.size;
    return [width, height].map((length) => Math.max(length - 2 * MARGIN, 1) * this.view.zoom);
  }

  /** @template {{x: number, y: number}} T @param {T[]} points */
  onScreen(points) {
    const [[across, down], { x, y }, { width, height }] = [this.scales(), this.view, this.size];
    return points.map((own) => ({
      ...own,
      x: width / 2 + (own.x - x) * across,
      y: height / 2 + (own.y - y) * down,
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
    const view = [this.view.x, this.view.y, this.view.zoom].map((own) => own.toFixed(4)).join();
    this.timer = setTimeout(() => amend({ view }), 200);
  }

  /** The point under x and y stays there. @param {number} factor */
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

  /** Without a place, the word nearest the middle is chosen. @param {number} [x] @param {number} [y] */
  tap(x, y) {
    const [atX, atY] = [x ?? this.size.width / 2, y ?? this.size.height / 2];
    /** @param {{x: number, y: number}} own */
    const distance = (own) => Math.hypot(own.x - atX, own.y - atY);
    const label = this.labels.find(
      (own) => 2 * Math.abs(own.x - atX) < own.width && 2 * Math.abs(own.y - atY) < own.height,
    );
    const point = this.onScreen(this.points).reduce((a, b) => (distance(b) < distance(a) ? b : a));
    const word = label?.word ?? (x === undefined || distance(point) < REACH ? point.word : null);
    if (label && !label.word) this.zoom(ZOOM_ON_A_WORD / this.view.zoom, atX, atY);
    else if (word !== null) go({ word, view: `${this.view.x},${this.view.y},${this.view.zoom}` });
  }

  draw() {
    this.size = this.surface.getBoundingClientRect();
    const { width, height } = this.size;
    const stressed = this.onScreen(this.stressed);
    const isStressed = new Set(stressed.map((own) => own.word));
    const points = this.onScreen(this.points).filter(
      (own) => own.x > 0 && own.x < width && own.y > 0 && own.y < height,
    );
    /** @param {Point} point @param {string} kind @param {number} size @returns {Label} */
    const label = (point, kind, size) => ({
      ...point,
      text: shortened(point.word, 24),
      kind,
      size,
    });
    const regions = this.view.zoom < ZOOM_WITH_REGIONS ? this.onScreen(this.regions) : [];
    const wanted = [
      ...stressed.map((own, at) => (at ? label(own, "near", 14) : label(own, "chosen", 18))),
      ...regions.map((own) => ({
        ...own,
        text: own.name,
        kind: "region",
        size: width < 600 ? 12 : 15,
      })),
      ...points.filter((own) => !isStressed.has(own.word)).map((own) => label(own, "plain", 12)),
    ];
    this.labels = placeLabels(wanted, width, height);

    /** @type {string[]} */
    const dots = [];
    for (const { x, y, colour } of points) {
      dots[colour] = `${dots[colour] ?? ""}M${x.toFixed(1)} ${y.toFixed(1)}h0`;
    }
    const [chosen, ...near] = this.labels.filter(
      (own) => isStressed.has(own.word ?? "") && own.kind !== "region",
    );
    this.surface.setAttribute("viewBox", `0 0 ${width} ${height}`);
    show(
      this.surface,
      ...dots.map((d, colour) => svg("path", { d, class: `dots c${colour}` })),
      ...(chosen?.kind === "chosen" ? near : []).map(({ x, y }) =>
        svg("line", { x1: chosen.x, y1: chosen.y, x2: x, y2: y, class: "tie" }),
      ),
      ...this.labels.map(({ x, y, text, kind, size, colour }) =>
        svg("text", { x, y, class: `${kind} c${colour}`, "font-size": size }, text),
      ),
    );
  }
}
