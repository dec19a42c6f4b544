// Survey mode. One tool is in hand at a time; each has a form, and may have tap, draw, show, submit and leave.

import { get, post, signIn } from "./api.js";
import { $, attempt, complain, say } from "./dom.js";
import { FloorMap } from "./map.js";
import { AMBER, GREEN, GREY } from "./pen.js";
import { buildTool } from "./tools/build.js";
import { eraseTool } from "./tools/erase.js";
import { floorTool } from "./tools/floor.js";
import { linkTool } from "./tools/link.js";
import { spotTool } from "./tools/spot.js";

const COVERED = 2; // metres around a spot that it serves well
const POLL = 10_000; // milliseconds between looks at what other surveyors have added

signIn("surveyor");
const map = new FloorMap($("map"), (floor) => get(`survey/floors/${floor}/plan`));
const undos = []; // this surveyor's own changes
let tool = null, saving = false;

/** What the tools share. */
const desk = {
  map,
  survey: null,
  covered: COVERED,
  previewing: false, // the map shows a plan that is not saved yet
  holds: (which) => tool === which,

  async reload() {
    const survey = (desk.survey = await get("survey"));
    for (const floor of survey.floors) {
      floor.footprint = survey.spots.filter((spot) => spot.floor === floor.floor).map(({ x, y }) => [x, y]);
    }
    if (!desk.previewing) map.setFloors(survey.name, survey.floors);
    desk.refresh();
  },

  refresh() {
    $("undo").hidden = !undos.length || !tool?.undoable;
    for (const tab of $("tools").children) tab.disabled = !desk.survey.floors.length && tab.value !== "floor";
    tool?.show();
    map.draw();
  },

  /** Note a change that the server has saved, and what to say once it is undone. */
  changed({ undo }, undone) {
    undos.push({ undo, undone });
    return desk.reload();
  },

  use(name) {
    tool?.leave?.();
    tool = tools[name];
    for (const tab of $("tools").children) {
      tab.setAttribute("aria-pressed", tab.value === name);
      $(tab.value).hidden = tab.value !== name;
    }
    tool.enter?.();
    desk.refresh();
  },
};

const makers = { spot: spotTool, link: linkTool, erase: eraseTool, floor: floorTool, build: buildTool };
const tools = Object.fromEntries(Object.entries(makers).map(([name, maker]) => [name, maker(desk)]));

/** Run one change at a time, so that a double tap saves once. */
const alone = (work) => attempt(async () => {
  if (saving) return;
  saving = true;
  try {
    await work();
  } finally {
    saving = false;
  }
});

for (const tab of $("tools").children) {
  tab.onclick = () => (complain(""), desk.use(tab.value));
  $(tab.value).onsubmit = (event) => (event.preventDefault(), alone(tool.submit)());
}

$("undo").onclick = alone(async () => {
  await post(`survey/undo/${undos.at(-1).undo}`);
  const { undone } = undos.pop();
  await desk.reload();
  say("Undone", undone);
});

map.onTap = (place) => {
  if (saving) return;
  tool?.tap?.(place);
  desk.refresh();
};

map.onDraw = (pen) => {
  if (!desk.previewing) {
    const spots = desk.survey.spots.filter((spot) => spot.floor === map.floor.floor);
    const seen = spots.filter((spot) => spot.photos), heard = spots.filter((spot) => spot.wifi && !spot.photos);
    const size = Math.max(1.5, Math.min(4, pen.scale / 4));
    pen.discs(heard, COVERED * pen.scale, { fill: `${AMBER}2b` });
    pen.discs(seen, COVERED * pen.scale, { fill: `${GREEN}33` });
    pen.dots(heard, AMBER, size);
    pen.dots(seen, GREEN, size);
    pen.dots(spots.filter((spot) => !spot.photos && !spot.wifi), GREY, size);
    pen.labels(spots.filter((spot) => spot.label));
  }
  tool?.draw?.(pen);
};

attempt(async () => {
  say("Survey");
  await desk.reload();
  $("tools").hidden = false;
  desk.use(desk.survey.floors.length ? "spot" : "floor");
  setInterval(() => document.hidden || saving || desk.reload().catch(() => {}), POLL);
})();
