// Mark both ends of stairs, a lift or a ramp.

import { post } from "../api.js";
import { $, count, say } from "../dom.js";
import { BLUE } from "../pen.js";

export function linkTool(desk) {
  let ends = [], saved = false;
  $("restart").onclick = () => ((ends = []), desk.refresh());

  return {
    undoable: true,

    tap(place) {
      ends = [...ends.slice(0, 1), place];
    },

    draw(pen) {
      const spots = new Map(desk.survey.spots.map((spot) => [spot.id, spot]));
      for (const { start, end } of desk.survey.links) pen.dots([spots.get(start), spots.get(end)], BLUE);
      ends.forEach((end, index) => pen.tag(end, index ? "To" : "From", BLUE));
    },

    show() {
      $("connect").disabled = ends.length < 2;
      const marked = `${count(desk.survey.links.length, "link")} so far. Mark a lift from each floor to the next.`;
      if (!ends.length) say(saved ? "Saved" : "Tap one end of the stairs or lift", marked);
      else if (ends.length < 2) say("Now the other end", "Switch floors on the map, and tap where it comes out.");
      else say("Both ends marked", "Step-free routes take only lifts and ramps.");
    },

    async submit() {
      const change = await post("survey/links", { start: ends[0], end: ends[1], kind: $("kind").value });
      [ends, saved] = [[], true];
      await desk.changed(change, "That link is gone again.");
    },

    leave() {
      [ends, saved] = [[], false];
    },
  };
}
