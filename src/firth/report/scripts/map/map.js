// The map of words, which can be panned and zoomed. `word_map.py` lays it out.

import { keyList, pictureButtons } from "firth/charts/figure";
import { amend, choose, get, go, watch } from "firth/core/address";
import { byId, html, shortened, show, svg } from "firth/core/dom";
import { quoted, quotedList } from "firth/core/wording";
import { followGestures } from "firth/map/gestures";
import { placeLabels } from "firth/map/labels";
import { View } from "firth/map/view";

/** @typedef {{word: string, x: number, y: number, colour: number, region: number}} Point */
/** @typedef {{name: string, words: string[], x: number, y: number, colour: number}} Region */
/** @typedef {{points: Point[], regions: Region[]}} Layout */
/** @typedef {import("firth/map/labels").Label} Label */

const TAP_REACH = 24; // In pixels.
const BUTTON_ZOOM = 1.5;
const ZOOM_WITH_REGIONS = 2; // The regions' names show up to this zoom.

export class WordMap {
  /**
   * @param {Layout} layout In a unit square. The earlier points get their labels first.
   * @param {import("firth/charts/figure").KeyEntry[]} key What its colours mean.
   */
  constructor({ points, regions }, key = []) {
    this.points = points;
    this.regions = regions;
    this.key = key;
    this.pointOf = new Map(points.map((point) => [point.word, point]));
    /** @type {Point[]} The chosen word, then its neighbours. */
    this.highlighted = [];
    /** @type {import("firth/map/labels").Placed[]} */
    this.labels = [];
    this.frameRequest = 0;
    this.timer = 0;
    this.surface = /** @type {SVGSVGElement} */ (document.querySelector("#map"));
    this.view = new View(this.surface.getBoundingClientRect());
    followGestures(this.surface, this);
    new ResizeObserver(() => this.readView()).observe(this.surface);
    byId("zoom-in").onclick = () => this.zoom(BUTTON_ZOOM);
    byId("zoom-out").onclick = () => this.zoom(1 / BUTTON_ZOOM);
    byId("reset").onclick = () => this.reset();
    byId("map-tools").append(...pictureButtons(this.surface, () => this.caption()));
    show(byId("map-key"), keyList(key));
    byId("regions")?.append(...regions.map((_, index) => html("li", {}, this.regionButton(index))));
    watch(["view", "region"], () => this.readView(), "map");
  }

  /** @returns {Region | undefined} */
  chosenRegion() {
    return this.regions[Number.parseInt(get("region"), 10)];
  }

  /** @param {number} index */
  regionButton(index) {
    const { name, colour } = this.regions[index];
    const click = () => {
      this.chooseRegion(index);
      this.surface.scrollIntoView({ block: "nearest" });
    };
    return html("button", { class: `c${colour}`, dir: "auto", click }, name);
  }

  /** @param {number} index */
  chooseRegion(index) {
    go({ view: null, region: String(index) });
    this.readView();
  }

  /** Go to the view that the address gives, or else fit it to the chosen region or word. */
  readView() {
    const [x, y, zoom] = get("view").split(",").map(Number);
    const region = this.chosenRegion();
    clearTimeout(this.timer);
    this.view.frame = this.surface.getBoundingClientRect();
    if (Number.isFinite(x + y + zoom)) this.view.moveTo(x, y, zoom);
    else if (region)
      this.view.fit(this.points.filter((point) => this.regions[point.region] === region));
    else if (this.highlighted.length) this.view.fit(this.highlighted);
    else this.view.moveTo(0.5, 0.5, 1);
    this.draw();
  }

  /** @param {Point[]} points */
  highlight(points) {
    this.highlighted = points;
    this.readView();
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.view.pan(dx, dy);
    this.showMove();
  }

  /** Zoom so that the point under x and y stays there. @param {number} factor */
  zoom(factor, x = this.view.frame.width / 2, y = this.view.frame.height / 2) {
    this.view.zoomAt(factor, { x, y });
    this.view.keepInSight(this.points);
    this.showMove();
  }

  showMove() {
    cancelAnimationFrame(this.frameRequest);
    this.frameRequest = requestAnimationFrame(() => this.draw());
    // Browsers refuse many changes of the address in a row.
    clearTimeout(this.timer);
    this.timer = setTimeout(() => amend({ view: String(this.view) }), 200);
  }

  reset() {
    go({ region: null, view: "0.5,0.5,1" });
    this.readView();
  }

  /**
   * Choose the word or the region that is named at a place. Without a place, choose the word
   * nearest the middle.
   * @param {number} [x] @param {number} [y]
   */
  tap(x, y) {
    const pixel = { x: x ?? this.view.frame.width / 2, y: y ?? this.view.frame.height / 2 };
    const label = this.labels.find(
      (box) =>
        2 * Math.abs(box.x - pixel.x) < box.width && 2 * Math.abs(box.y - pixel.y) < box.height,
    );
    if (label?.kind === "region") {
      this.chooseRegion(this.regions.findIndex((region) => region.name === label.text));
      return;
    }
    const nearest = this.view.nearest(this.points, pixel);
    if (label?.word) this.chooseWord(label.word);
    else if (x === undefined || nearest.distance < TAP_REACH) this.chooseWord(nearest.word);
  }

  /** On a narrow screen the word's entry is above the map, which must not be pushed away. @param {string} word */
  chooseWord(word) {
    const { top } = this.surface.getBoundingClientRect();
    choose(word);
    scrollBy(0, this.surface.getBoundingClientRect().top - top);
  }

  /** List the labels to try, the most wanted first. @param {Point[]} visible @returns {Label[]} */
  wantedLabels(visible) {
    const [chosen, ...neighbours] = this.view.onScreen(this.highlighted);
    const labels = neighbours.map((point) => wordLabel(point, "near", 14));
    if (chosen) labels.unshift(wordLabel(chosen, "chosen", 18));
    const highlighted = new Set(this.highlighted.map((point) => point.word));
    const others = visible.filter((point) => !highlighted.has(point.word));

    const regionWords = this.chosenRegion()?.words ?? [];
    for (const point of others) {
      if (regionWords.includes(point.word)) labels.push(wordLabel(point, "typical", 15));
    }
    if (this.view.zoom < ZOOM_WITH_REGIONS && !chosen && !regionWords.length) {
      const size = this.view.frame.width < 600 ? 12 : 15;
      for (const region of this.view.onScreen(this.regions)) {
        labels.push({ ...region, text: region.name, kind: "region", size });
      }
    }
    for (const point of others) {
      if (!regionWords.includes(point.word)) labels.push(wordLabel(point, "plain", 12));
    }
    return labels;
  }

  draw() {
    const { width, height } = this.view.frame;
    const visible = this.view.inSight(this.points);
    this.labels = placeLabels(this.wantedLabels(visible), width, height);
    const texts = this.labels.map(({ x, y, text, kind, size, colour }) =>
      svg("text", { x, y, class: `${kind} c${colour}`, "font-size": size }, text),
    );
    if (!visible.length) {
      const place = { x: width / 2, y: height / 2, class: "plain" };
      texts.push(svg("text", place, "No words here. Zoom out."));
    }
    this.surface.setAttribute("viewBox", `0 0 ${width} ${height}`);
    show(this.surface, ...dots(visible), ...linesToNeighbours(this.labels), ...texts);
  }

  /** Describe what is in sight, for a saved picture. @returns {import("firth/charts/figure").Caption} */
  caption() {
    const chosen = this.labels.find((label) => label.kind === "chosen");
    const region = this.chosenRegion();
    const explanation = byId("map-explanation").textContent ?? "";
    const key = [...this.key];
    let title = "A map of words";
    if (chosen) {
      title = `A map of the words around ${quoted(chosen.text)}`;
      const text = `joins ${quoted(chosen.text)} to the words that are used most like it`;
      key.push({ shape: "line", style: "tie", text });
    } else if (region) {
      title = `A map of the words around ${quotedList(region.words)}`;
    }
    return { title, key, explanation };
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
