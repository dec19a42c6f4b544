// What can be drawn on the map. Whatever is on another floor is left out. Plans are light in either colour
// scheme, so these colours are fixed.

import { metres } from "./dom.js";

export const BLUE = "#1a5fd0", RED = "#d93025", GREEN = "#12805c", AMBER = "#b45f06", GREY = "#6b7686";
const INK = "#17202c", WHITE = "#ffffff";
const TURN = 2 * Math.PI;

export class Pen {
  #written = []; // the boxes of the texts so far

  constructor(map) {
    const { canvas } = map;
    Object.assign(this, { map, scale: map.view.scale, width: canvas.clientWidth, height: canvas.clientHeight });
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    this.context = Object.assign(canvas.getContext("2d"), {
      lineCap: "round", lineJoin: "round", textAlign: "center", textBaseline: "middle",
      font: "600 12px system-ui, sans-serif", imageSmoothingQuality: "high",
    });
    this.context.scale(devicePixelRatio, devicePixelRatio);
  }

  plan(plan, picture) {
    const { context } = this, size = plan.resolution * this.scale;
    context.save();
    context.translate(...this.map.toPixels({ x: plan.origin_x, y: plan.origin_y }));
    context.rotate((-plan.rotation * TURN) / 360);
    const box = [0, -plan.height * size, plan.width * size, plan.height * size];
    context.fillStyle = WHITE;
    context.fillRect(...box);
    if (picture) context.drawImage(picture, ...box);
    context.restore();
  }

  /** Squared paper, for a floor without a plan. Each square is as wide as the scale bar. */
  grid() {
    const step = this.#roundLength() * this.scale, [column, row] = this.map.toPixels({ x: 0, y: 0 });
    this.#paint({ stroke: "#8793a633", width: 1 }, (path) => {
      for (let x = column % step; x < this.width; x += step) path.moveTo(x, 0), path.lineTo(x, this.height);
      for (let y = row % step; y < this.height; y += step) path.moveTo(0, y), path.lineTo(this.width, y);
    });
  }

  scaleBar() {
    const length = this.#roundLength(), [left, row] = [16, this.height - 34], right = left + length * this.scale;
    this.#haloed(INK, 2, [[left, row - 4], [left, row], [right, row], [right, row - 4]]);
    this.#write(metres(length), [(left + right) / 2, row - 11], INK);
  }

  crosshair([column, row]) {
    this.#haloed(INK, 1.5, [[column - 10, row], [column + 10, row]]);
    this.#haloed(INK, 1.5, [[column, row - 10], [column, row + 10]]);
  }

  /** Discs of a radius in pixels, drawn as one shape so that overlaps are no darker. */
  discs(places, radius, style) {
    this.#paint(style, (path) => {
      for (const [column, row] of this.#pixels(places, radius)) {
        path.moveTo(column + radius, row);
        path.arc(column, row, radius, 0, TURN);
      }
    });
  }

  dots(places, colour, radius = 5) {
    this.discs(places, radius + Math.min(2.5, radius / 2), { fill: WHITE });
    this.discs(places, radius, { fill: colour });
  }

  ring(place, radius, colour) {
    this.discs([place], radius * this.scale, { fill: `${colour}26`, stroke: `${colour}99`, width: 1.5 });
  }

  /** A beam in a direction, given in degrees counter-clockwise from +x. */
  beam(place, heading, colour) {
    for (const [column, row] of this.#pixels([place], 60)) {
      const turn = (-heading * TURN) / 360, fill = this.context.createRadialGradient(column, row, 8, column, row, 52);
      fill.addColorStop(0, `${colour}dd`);
      fill.addColorStop(1, `${colour}11`);
      this.#paint({ fill }, (path) => (path.moveTo(column, row), path.arc(column, row, 52, turn - 0.45, turn + 0.45)));
    }
  }

  /** Someone's place, with the radius and heading if it has them. */
  person(place, colour = BLUE) {
    if (place.radius) this.ring(place, place.radius, colour);
    if (place.heading != null) this.beam(place, place.heading, colour);
    this.dots([place], colour, 7.5);
  }

  line(places, colour, width = 5) {
    this.#haloed(colour, width, this.#pixels(places, Infinity));
  }

  /** Text on a coloured tag above a dot. */
  tag(place, text, colour) {
    this.dots([place], colour);
    for (const [column, row] of this.#pixels([place], 0)) {
      const half = this.context.measureText(text).width / 2 + 8;
      const middle = Math.max(half + 4, Math.min(this.width - half - 4, column));
      this.#written.push([middle, row - 23, half]);
      this.#paint({ fill: colour }, (path) => path.roundRect(middle - half, row - 34, 2 * half, 22, 8));
      this.context.fillStyle = WHITE;
      this.context.fillText(text, middle, row - 22.5);
    }
  }

  /** Name places, as far as there is room. */
  labels(places) {
    for (const place of places) {
      for (const [column, row] of this.#pixels([place], 0)) {
        const half = this.context.measureText(place.label).width / 2 + 6;
        const clash = this.#written.some(([x, y, other]) => Math.abs(x - column) < half + other && Math.abs(y - row - 15) < 20);
        if (clash) continue;
        this.#written.push([column, row + 15, half]);
        this.#write(place.label, [column, row + 15], INK);
      }
    }
  }

  #pixels(places, margin) {
    const here = places.filter((place) => place.floor === this.map.floor.floor).map((place) => this.map.toPixels(place));
    return here.filter(([x, y]) => x >= -margin && y >= -margin && x <= this.width + margin && y <= this.height + margin);
  }

  #roundLength() {
    const most = 90 / this.scale, decade = 10 ** Math.floor(Math.log10(most));
    return decade * [5, 2, 1].find((digit) => digit * decade <= most);
  }

  #haloed(colour, width, pixels) {
    const trace = (path) => pixels.forEach((pixel) => path.lineTo(...pixel));
    this.#paint({ stroke: WHITE, width: width + 3 }, trace);
    this.#paint({ stroke: colour, width }, trace);
  }

  #write(text, [column, row], colour) {
    Object.assign(this.context, { strokeStyle: WHITE, lineWidth: 3.5, fillStyle: colour });
    this.context.strokeText(text, column, row);
    this.context.fillText(text, column, row);
  }

  #paint({ fill, stroke, width }, trace) {
    const { context } = this, path = new Path2D();
    trace(path);
    if (fill) Object.assign(context, { fillStyle: fill }).fill(path);
    if (stroke) Object.assign(context, { strokeStyle: stroke, lineWidth: width }).stroke(path);
  }
}
