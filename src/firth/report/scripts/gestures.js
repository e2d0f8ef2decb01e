// Mouse, wheel, fingers and keys, as moves and zooms.

/** @typedef {{pan: (dx: number, dy: number) => void, zoom: (factor: number, x?: number, y?: number) => void, tap: (x?: number, y?: number) => void, reset: () => void}} Movable */

const [STILL, KEY_STEP, KEY_ZOOM] = [6, 60, 1.5]; // Pixels, pixels, a factor.

/** @param {SVGElement} surface @param {Movable} target */
export function followGestures(surface, target) {
  /** @type {Map<number, number[]>} */
  const pointers = new Map();
  let travelled = 0;

  /** @param {MouseEvent} event */
  function place(event) {
    const { left, top } = surface.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  function grip() {
    const [a, b = a] = [...pointers.values()];
    return [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, Math.hypot(a[0] - b[0], a[1] - b[1])];
  }

  surface.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    travelled = pointers.size ? Infinity : 0;
    pointers.set(event.pointerId, place(event));
    surface.setPointerCapture(event.pointerId);
  });
  surface.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const [oldX, oldY, oldSpan] = grip();
    pointers.set(event.pointerId, place(event));
    const [x, y, span] = grip();
    travelled += Math.hypot(x - oldX, y - oldY);
    target.pan(x - oldX, y - oldY);
    if (span && oldSpan) target.zoom(span / oldSpan, x, y);
  });
  surface.addEventListener("pointerup", (event) => {
    const [x, y] = place(event);
    if (pointers.delete(event.pointerId) && travelled < STILL) target.tap(x, y);
  });
  surface.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  surface.addEventListener("wheel", (event) => {
    event.preventDefault();
    const [x, y] = place(event);
    // A trackpad's pinch comes as a wheel with Ctrl, in small steps.
    const speed = event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002;
    target.zoom(Math.exp(-event.deltaY * speed), x, y);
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
