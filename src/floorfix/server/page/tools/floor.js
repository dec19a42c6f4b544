// Add a floor: choose its plan, and set the scale from two points.

import { upload } from "../api.js";
import { $, attempt, chooseFiles, say } from "../dom.js";
import { BLUE } from "../pen.js";

const PREVIEW_WIDTH = 100; // the map needs some scale before the true one is known

export function floorTool(desk) {
  const { map } = desk;
  let file = null, plan = null, marks = [];
  const number = () => Number($("number").value);
  const occupied = () => desk.survey.spots.some((spot) => spot.floor === number());

  const preview = attempt(async ([chosen]) => {
    const picture = await createImageBitmap(chosen).catch(() => {
      throw new Error("Choose a PNG, JPEG or WebP picture. Of a PDF, take a screenshot.");
    });
    const { width, height } = picture;
    plan = { width, height, resolution: PREVIEW_WIDTH / width, origin_x: 0, origin_y: 0, rotation: 0 };
    [file, marks, desk.previewing] = [chosen, [], true];
    map.setFloors("", [{ floor: 0, name: "New plan", plan, picture, unscaled: true }]);
    map.frame();
    desk.refresh();
  });
  $("choose").onclick = () => chooseFiles({ accept: "image/*" }, preview);
  $("number").oninput = desk.refresh;

  return {
    enter() {
      $("floor").reset();
      $("number").value = (desk.survey.floors.at(-1)?.floor ?? -1) + 1;
    },

    tap(place) {
      if (file) marks = marks.length === 1 ? [...marks, place] : [place];
    },

    draw(pen) {
      pen.line(marks, BLUE, 3);
      marks.forEach((mark, index) => pen.tag(mark, "AB"[index], BLUE));
    },

    show() {
      $("scaling").hidden = marks.length < 2;
      $("metres").required = marks.length === 2;
      $("keep").disabled = Boolean(file) && marks.length < 2;
      $("choose").classList.toggle("primary", !file);
      $("keep").classList.toggle("primary", Boolean(file));
      const known = desk.survey.floors.some((floor) => floor.floor === number());
      const lineUp = occupied() ? "This floor has spots: pick a point whose x and y you know." : "Pick one that every floor has, such as a lift’s corner.";
      if (!file) say(known ? "Rename this floor, or replace its plan" : "Add a floor", "0 is the ground. The plan is any picture to scale.");
      else if (!marks.length) say("Tap point A", lineUp);
      else if (marks.length < 2) say("Tap point B", "Pick one far from A, at a distance that you can measure.");
      else say("How far apart are they?", "Tap the plan to start again.");
    },

    async submit() {
      const floor = number(), fields = { name: $("name").value };
      if (file) {
        if (occupied() && !confirm(`Replace floor ${floor}’s plan? Its spots keep their x and y.`)) return;
        fields.marks = marks.map(({ x, y }) => [x / plan.resolution, plan.height - y / plan.resolution]);
        fields.metres = Number($("metres").value);
        fields.anchor = [Number($("anchor-x").value), Number($("anchor-y").value)];
      }
      await upload(`survey/floors/${floor}`, fields, { plan: file ? [file] : [] }, "PUT");
      await desk.reload();
      desk.use("spot");
      map.show(floor);
      map.frame();
    },

    leave() {
      if (!file) return;
      [file, marks, desk.previewing] = [null, [], false];
      map.setFloors(desk.survey.name, desk.survey.floors);
      if (map.floor) map.frame();
    },
  };
}
