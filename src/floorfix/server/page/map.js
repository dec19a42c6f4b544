// The map: one floor at a time, which can be panned, zoomed and tapped. A place is { floor, x, y } in metres.

import { floorName, make } from "./dom.js";
import { listen } from "./gestures.js";
import { Pen } from "./pen.js";

const CLOSEST = 32; // pixels per metre: framing zooms in no further
const SURROUNDINGS = 14; // metres shown on each side of a place
const SCALES = [0.02, 400]; // pixels per metre
const HELP = "Arrow keys pan, plus and minus zoom, and Enter picks the middle.";

export class FloorMap {
  floors = [];
  floor = null;
  view = { x: 0, y: 0, scale: 10 };
  onTap = () => {};
  onDraw = () => {};
  onHome = () => this.frame();
  #pictures = new Map();
  #framed = null; // points to keep in view through a resize, until the user moves the map
  #noted = [];

  /** `fetchPlan` gives the promise of a floor's picture, as a blob. */
  constructor(element, fetchPlan) {
    this.fetchPlan = fetchPlan;
    this.canvas = make("canvas", { tabindex: 0, role: "application", "aria-label": "Map" });
    this.title = make("p", { class: "title" });
    this.switcher = make("div", { class: "stack floors", role: "group", "aria-label": "Floors" });
    const zoomButton = (label, sign, factor) =>
      make("button", { "aria-label": label, click: () => this.#zoom(factor, this.#middle) }, sign);
    const home = make("button", { class: "home", "aria-label": "Recentre", click: () => this.onHome() });
    this.zooms = make("div", { class: "stack zoom", hidden: "" }, zoomButton("Zoom out", "−", 1 / 1.6), zoomButton("Zoom in", "+", 1.6), home);
    element.append(this.canvas, this.title, this.switcher, this.zooms);
    listen(this.canvas, {
      pan: (dx, dy) => this.#pan(dx, dy),
      zoom: (factor, about) => this.#zoom(factor, about),
      tap: (pixel) => this.floor && this.onTap({ floor: this.floor.floor, ...this.toMetres(pixel) }),
    });
    for (const event of ["focus", "blur"]) this.canvas.addEventListener(event, () => this.draw());
    new ResizeObserver(() => (this.#framed ? this.frame(...this.#framed) : this.draw())).observe(this.canvas);
  }

  /** Give the floors, lowest first. The map stays on its floor if that is still there. */
  setFloors(name, floors) {
    Object.assign(this, { name, floors });
    const kept = [this.floor?.floor, 0].map((number) => this.find(number)).find(Boolean);
    this.show((kept ?? floors[0])?.floor);
  }

  find(number) {
    return this.floors.find((floor) => floor.floor === number);
  }

  /** Switch floors. The view stays where it is, unless the new floor would be out of sight. */
  show(number) {
    const before = this.floor?.floor;
    this.floor = this.find(number);
    this.zooms.hidden = !this.floor;
    const name = this.floor ? floorName(this.floor) : "";
    this.title.textContent = [this.name, name].filter(Boolean).join(" · ");
    this.canvas.setAttribute("aria-label", `Map: ${name}. ${HELP}`);
    this.#listFloors();
    if (this.floor && number !== before && (before === undefined || !this.#inSight(outline(this.floor)))) this.frame();
    this.draw();
  }

  /** Mark the floors that have something to see. */
  note(numbers) {
    this.#noted = numbers;
    this.#listFloors();
  }

  /** Bring [x, y] points into view, with a margin in pixels; by default, the whole floor. */
  frame(points = outline(this.floor), margin = 10) {
    this.#framed = [points, margin];
    const [left, right, bottom, top] = bounds(points), [across, down] = this.#middle.map((half) => Math.max(1, 2 * (half - margin)));
    const scale = Math.min(across / (right - left), down / (top - bottom), CLOSEST);
    this.view = { x: (left + right) / 2, y: (bottom + top) / 2, scale: Math.max(scale, SCALES[0]) };
    this.draw();
  }

  /** Go to a place's floor, and show its surroundings, as far as the floor reaches. */
  visit(place) {
    this.show(place.floor);
    const [left, right, bottom, top] = bounds([...outline(this.floor), [place.x, place.y]]);
    const reach = Math.max(SURROUNDINGS, place.radius ?? 0);
    const span = (at, low, high) => [Math.max(low, Math.min(at - reach, high - 2 * reach)), Math.min(high, Math.max(at + reach, low + 2 * reach))];
    const [xs, ys] = [span(place.x, left, right), span(place.y, bottom, top)];
    this.frame([[xs[0], ys[0]], [xs[1], ys[1]]], 20);
  }

  toPixels({ x, y }) {
    const [column, row] = this.#middle, { view } = this;
    return [column + (x - view.x) * view.scale, row - (y - view.y) * view.scale];
  }

  toMetres([column, row]) {
    const [middleColumn, middleRow] = this.#middle, { view } = this;
    return { x: view.x + (column - middleColumn) / view.scale, y: view.y - (row - middleRow) / view.scale };
  }

  draw() {
    this.waiting ||= requestAnimationFrame(() => {
      this.waiting = 0;
      const pen = new Pen(this);
      if (!this.floor) return;
      if (this.floor.plan) pen.plan(this.floor.plan, this.#picture(this.floor));
      else pen.grid();
      this.onDraw(pen);
      if (!this.floor.unscaled) pen.scaleBar();
      if (this.canvas.matches(":focus-visible")) pen.crosshair(this.#middle);
    });
  }

  get #middle() {
    return [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2];
  }

  #inSight(points) {
    const [left, right, bottom, top] = bounds(points), corner = this.toMetres([0, 0]);
    const far = this.toMetres(this.#middle.map((half) => 2 * half));
    return right >= corner.x && left <= far.x && top >= far.y && bottom <= corner.y;
  }

  #pan(dx, dy) {
    this.#framed = null;
    this.view.x -= dx / this.view.scale;
    this.view.y += dy / this.view.scale;
    this.draw();
  }

  #zoom(factor, about) {
    const held = this.toMetres(about);
    this.view.scale = Math.max(SCALES[0], Math.min(SCALES[1], this.view.scale * factor));
    const [column, row] = this.toPixels(held);
    this.#pan(about[0] - column, about[1] - row);
  }

  #picture(floor) {
    const key = floor.plan.checksum;
    if (!floor.picture && !this.#pictures.has(key)) {
      this.#pictures.set(key, null);
      this.fetchPlan(floor.floor).then(createImageBitmap).then(
        (picture) => (this.#pictures.set(key, picture), this.draw()),
        () => this.#pictures.delete(key), // the next draw tries again
      );
    }
    return floor.picture ?? this.#pictures.get(key);
  }

  #listFloors() {
    const focused = this.switcher.contains(document.activeElement);
    const buttons = this.floors.map((floor) =>
      make("button", {
        class: this.#noted.includes(floor.floor) ? "noted" : "",
        "aria-label": floorName(floor),
        "aria-pressed": floor === this.floor,
        click: () => this.show(floor.floor),
      }, floor.name && floor.name.length <= 3 ? floor.name : String(floor.floor)),
    );
    this.switcher.replaceChildren(...(buttons.length > 1 ? buttons.reverse() : []));
    if (focused) this.switcher.querySelector("[aria-pressed=true]")?.focus();
  }
}

/** Return points that span a floor: its plan's corners, or else its surveyed spots. */
function outline({ plan, footprint }) {
  if (!plan) return footprint.length ? footprint : [[-15, -15], [15, 15]];
  const turn = (plan.rotation * Math.PI) / 180, [cos, sin] = [Math.cos(turn), Math.sin(turn)];
  return [[0, 0], [plan.width, 0], [0, plan.height], [plan.width, plan.height]].map(([along, up]) => [
    plan.origin_x + (along * cos - up * sin) * plan.resolution,
    plan.origin_y + (along * sin + up * cos) * plan.resolution,
  ]);
}

/** Return the least and greatest x, and then y. */
const bounds = (points) =>
  [0, 1].flatMap((axis) => [Math.min, Math.max].map((pick) => points.map((p) => p[axis]).reduce((a, b) => pick(a, b))));
