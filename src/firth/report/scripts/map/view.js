// The part of the map that is in sight. The map is a unit square, and the frame is in pixels.

/** @typedef {{x: number, y: number}} Place */

const MARGIN = 36; // In pixels, around the whole map.
const MARGIN_OF_FIT = 56; // In pixels, around words that the view is fitted to.
const MOST_ZOOM = 24;
const MOST_ZOOM_OF_FIT = 8;

/** @param {number} value @param {number} least @param {number} most */
export function clamped(value, least, most) {
  return Math.max(least, Math.min(value, most));
}

export class View {
  /** @param {{width: number, height: number}} frame */
  constructor(frame) {
    this.frame = frame;
    this.x = 0.5;
    this.y = 0.5;
    this.zoom = 1;
  }

  toString() {
    return [this.x, this.y, this.zoom].map((part) => Number(part.toFixed(4))).join();
  }

  /** Centre on a place, as nearly as the map's edges allow. @param {number} x @param {number} y @param {number} zoom */
  moveTo(x, y, zoom) {
    this.zoom = clamped(zoom, 1, MOST_ZOOM);
    const reach = 0.5 / this.zoom;
    this.x = clamped(x, reach, 1 - reach);
    this.y = clamped(y, reach, 1 - reach);
  }

  /** Give the pixels that the whole map takes up, across and down. */
  scales(zoom = this.zoom) {
    const { width, height } = this.frame;
    return [width, height].map((length) => Math.max(length - 2 * MARGIN, 1) * zoom);
  }

  /** @template {Place} T @param {T[]} places */
  onScreen(places) {
    const [across, down] = this.scales();
    return places.map((place) => ({
      ...place,
      x: this.frame.width / 2 + (place.x - this.x) * across,
      y: this.frame.height / 2 + (place.y - this.y) * down,
    }));
  }

  /** Keep the places that are in the frame, with their pixels. @template {Place} T @param {T[]} places */
  inSight(places, margin = 0) {
    const { width, height } = this.frame;
    return this.onScreen(places).filter(
      ({ x, y }) => x >= margin && x <= width - margin && y >= margin && y <= height - margin,
    );
  }

  /** Find the place that is nearest to a pixel. @template {Place} T @param {T[]} places @param {Place} pixel */
  nearest(places, { x, y }) {
    const measured = this.onScreen(places).map((place) => {
      return { ...place, distance: Math.hypot(place.x - x, place.y - y) };
    });
    return measured.reduce((a, b) => (b.distance < a.distance ? b : a));
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    const [across, down] = this.scales();
    this.moveTo(this.x - dx / across, this.y - dy / down, this.zoom);
  }

  /** Zoom so that what is under a pixel stays there. @param {number} factor @param {Place} pixel */
  zoomAt(factor, { x, y }) {
    const before = this.zoom;
    this.zoom = clamped(before * factor, 1, MOST_ZOOM);
    const growth = this.zoom / before - 1;
    this.pan((this.frame.width / 2 - x) * growth, (this.frame.height / 2 - y) * growth);
  }

  /** Come as close as is possible with all these places in sight. @param {Place[]} places */
  fit(places) {
    const xs = places.map((place) => place.x);
    const ys = places.map((place) => place.y);
    const [left, right] = [Math.min(...xs), Math.max(...xs)];
    const [top, bottom] = [Math.min(...ys), Math.max(...ys)];
    const [across, down] = this.scales(1);
    const zoom = Math.min(
      Math.max(this.frame.width - 2 * MARGIN_OF_FIT, 1) / ((right - left) * across),
      Math.max(this.frame.height - 2 * MARGIN_OF_FIT, 1) / ((bottom - top) * down),
      MOST_ZOOM_OF_FIT,
    );
    this.moveTo((left + right) / 2, (top + bottom) / 2, zoom);
  }

  /** If the frame is about to be empty, bring the nearest place well into it. @param {Place[]} places */
  keepInSight(places) {
    if (this.inSight(places, MARGIN).length) return;
    const middle = { x: this.frame.width / 2, y: this.frame.height / 2 };
    const { x, y } = this.nearest(places, middle);
    const goalX = clamped(x, middle.x / 2, 1.5 * middle.x);
    const goalY = clamped(y, middle.y / 2, 1.5 * middle.y);
    this.pan(goalX - x, goalY - y);
  }
}
