// The destination, and the route to it.

import { post } from "./api.js";
import { $, attempt, floorName, make } from "./dom.js";
import { BLUE, RED } from "./pen.js";

const MEANS = { stairs: "Stairs", lift: "Lift", ramp: "Ramp", unmarked: "On" };
const MARGIN = 48; // pixels around a route, for its tags
const byLabel = (a, b) => a.label.localeCompare(b.label, undefined, { numeric: true });

export class Guide {
  #start = null;
  #legs = [];
  #latest = 0;

  /** `onPick` hears when the visitor says where they are, which needs neither a camera nor sight of the map. */
  constructor(map, onPick) {
    this.map = map;
    $("to").onchange = $("step-free").onchange = attempt(() => this.#update());
    $("from").onchange = attempt(() => $("from").value && onPick(this.places[$("from").value]));
  }

  setPlaces(places) {
    this.places = [...places].sort(byLabel);
    const labels = [...new Set(this.places.map((place) => place.label))];
    const onFloor = (place) => place.label + (this.map.floors.length > 1 ? `, ${floorName(this.map.find(place.floor))}` : "");
    const chosen = $("to").value;
    $("to").replaceChildren(new Option("Where to?", ""), ...labels.map((label) => new Option(label, label, false, label === chosen)));
    $("from").replaceChildren(new Option("Start from…", ""), ...this.places.map((place, index) => new Option(onFloor(place), index)));
    $("guide").hidden = !places.length;
  }

  setStart(place) {
    this.#start = place;
    if (!this.places.includes(place)) $("from").value = "";
    return this.#update();
  }

  draw(pen) {
    const to = $("to").value;
    for (const [index, { floor, points, then }] of this.#legs.entries()) {
      const places = points.map(([x, y]) => ({ floor, x, y })), next = this.#legs[index + 1];
      pen.line(places, BLUE);
      if (index) pen.dots([places[0]], BLUE);
      if (!next) pen.tag(places.at(-1), to, RED);
      else pen.tag(places.at(-1), MEANS[then] + (next.floor === floor ? "" : ` to ${floorName(this.map.find(next.floor))}`), BLUE);
    }
    if (!this.#legs.length) this.#goals().forEach((place) => pen.tag(place, to, RED));
  }

  #goals() {
    return this.places.filter((place) => place.label === $("to").value);
  }

  async #update() {
    const turn = ++this.#latest, start = this.#start, to = $("to").value, { map } = this;
    $("from").hidden = !to || Boolean(start?.radius);
    this.#show([], []);
    if (!to) return;
    if (!start) {
      const goals = this.#goals(), goal = goals.find((place) => place.floor === map.floor.floor) ?? goals[0];
      return map.visit(goal);
    }
    const { floor, x, y } = start;
    const route = await post("route", { start: { floor, x, y }, to, step_free: $("step-free").checked });
    if (turn !== this.#latest) return;
    this.#show(route.legs, route.directions);
    map.show(floor);
    map.frame(route.legs.flatMap((leg) => leg.points), MARGIN);
  }

  #show(legs, directions) {
    this.#legs = legs;
    $("directions").replaceChildren(...directions.map((step) => make("li", {}, step)));
    this.map.note([this.#start, ...legs].map((each) => each?.floor));
    this.map.draw();
  }
}
