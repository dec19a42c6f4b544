// Fingers, mouse and keys, turned into pans, zooms and taps. Points are in pixels of the element.

const SLOP = 8; // pixels that a tap may slide
const KEY_STEP = 24;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export function listen(element, { pan, zoom, tap }) {
  const down = new Map();
  let travel = 0;
  const point = (event) => [event.offsetX, event.offsetY];

  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    travel = down.size || event.button ? Infinity : 0;
    down.set(event.pointerId, point(event));
  });
  element.addEventListener("pointermove", (event) => {
    if (!down.has(event.pointerId)) return;
    const before = spread(down);
    down.set(event.pointerId, point(event));
    const after = spread(down), [dx, dy] = [after.x - before.x, after.y - before.y];
    travel += Math.hypot(dx, dy);
    if (travel > SLOP) pan(dx, dy);
    if (before.width && after.width) zoom(after.width / before.width, [after.x, after.y]);
  });
  element.addEventListener("pointerup", (event) => {
    if (down.delete(event.pointerId) && travel <= SLOP) tap(point(event));
  });
  element.addEventListener("pointercancel", (event) => down.delete(event.pointerId));
  element.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-Math.max(-100, Math.min(100, event.deltaY)) / 300), point(event));
  }, { passive: false });
  element.addEventListener("keydown", (event) => {
    const middle = [element.clientWidth / 2, element.clientHeight / 2];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) pan(...ARROWS[event.key].map((way) => way * KEY_STEP));
    else if (["+", "=", "-"].includes(event.key)) zoom(event.key === "-" ? 1 / 1.5 : 1.5, middle);
    else if (event.key === "Enter") tap(middle);
    else return;
    event.preventDefault();
  });
}

/** Return the middle of the first two pointers, and how far apart they are. */
function spread(pointers) {
  const [[x0, y0], [x1, y1] = [x0, y0]] = pointers.values();
  return { x: (x0 + x1) / 2, y: (y0 + y1) / 2, width: Math.hypot(x1 - x0, y1 - y0) };
}
