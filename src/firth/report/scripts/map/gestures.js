// Turning the mouse, the wheel, fingers and keys into pans, zooms and taps. The wheel alone and one
// finger are left to the browser, so that the page scrolls as it does everywhere else.

/** @typedef {{pan: (dx: number, dy: number) => void, zoom: (factor: number, x?: number, y?: number) => void, tap: (x?: number, y?: number) => void, reset: () => void}} Movable */

const LONGEST_TAP = 6; // A pointer that travels this many pixels is dragging.
const KEY_STEP = 60; // In pixels.
const LINE_HEIGHT = 16; // In pixels.
const KEY_ZOOM = 1.5;

/** A trackpad's pinch comes as a wheel with Ctrl, in far smaller steps than a mouse's. @param {WheelEvent} event */
function wheelZoom({ deltaMode, deltaY }) {
  const pixels = deltaMode === WheelEvent.DOM_DELTA_PIXEL ? deltaY : LINE_HEIGHT * deltaY;
  return Math.max(1 / KEY_ZOOM, Math.min(Math.exp(-pixels / 100), KEY_ZOOM));
}

/** @param {SVGElement} surface @param {Movable} target */
export function followGestures(surface, target) {
  /** @type {Map<number, number[]>} */
  const pointers = new Map();
  let travelled = 0;

  /** @param {MouseEvent} event */
  function positionOf(event) {
    const { left, top } = surface.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  /** Give the middle of one or two pointers, and the distance between them. */
  function grip() {
    const [a, b = a] = [...pointers.values()];
    return [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, Math.hypot(a[0] - b[0], a[1] - b[1])];
  }

  surface.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    travelled = pointers.size ? Infinity : 0; // A second finger rules out a tap.
    pointers.set(event.pointerId, positionOf(event));
    surface.setPointerCapture(event.pointerId);
  });
  surface.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const [oldX, oldY, oldSpan] = grip();
    pointers.set(event.pointerId, positionOf(event));
    const [x, y, span] = grip();
    travelled += Math.hypot(x - oldX, y - oldY);
    if (event.pointerType === "touch" && pointers.size === 1) return;
    target.pan(x - oldX, y - oldY);
    if (span && oldSpan) target.zoom(span / oldSpan, x, y);
  });
  // A tap can shift the page, so it waits for the click, which would otherwise land elsewhere.
  surface.addEventListener("click", (event) => {
    const [x, y] = positionOf(event);
    if (travelled < LONGEST_TAP) target.tap(x, y);
  });
  surface.addEventListener("pointerup", (event) => pointers.delete(event.pointerId));
  surface.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  surface.addEventListener("touchmove", (event) => {
    if (event.touches.length > 1 && event.cancelable) event.preventDefault();
  });
  surface.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const [x, y] = positionOf(event);
    target.zoom(wheelZoom(event), x, y);
  });

  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: () => target.pan(KEY_STEP, 0),
    ArrowRight: () => target.pan(-KEY_STEP, 0),
    ArrowUp: () => target.pan(0, KEY_STEP),
    ArrowDown: () => target.pan(0, -KEY_STEP),
    "+": () => target.zoom(KEY_ZOOM),
    "=": () => target.zoom(KEY_ZOOM),
    "-": () => target.zoom(1 / KEY_ZOOM),
    0: () => target.reset(),
    Enter: () => target.tap(),
  };
  surface.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
}
