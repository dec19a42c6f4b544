// Delete a spot or an area, to be rid of it or to survey it again.

import { post } from "../api.js";
import { $, count, metres, say } from "../dom.js";
import { RED } from "../pen.js";

export function eraseTool(desk) {
  let centre = null, deleted = 0;
  const reach = () => 2 ** $("reach").value;
  const within = (spot) => spot.floor === centre?.floor && Math.hypot(spot.x - centre.x, spot.y - centre.y) <= reach();
  const chosen = () => desk.survey.spots.filter(within);
  $("reach").oninput = desk.refresh;

  return {
    undoable: true,

    tap(place) {
      centre = place;
    },

    draw(pen) {
      if (centre) pen.ring(centre, reach(), RED);
      pen.dots(chosen(), RED);
    },

    show() {
      const spots = count(chosen().length, "spot");
      $("delete").disabled = !chosen().length;
      $("delete").textContent = chosen().length ? `Delete ${spots}` : "Delete";
      if (centre) say(`${spots} within ${metres(reach())}`, "Their photos, scans and labels go too.");
      else if (deleted) say(`Deleted ${count(deleted, "spot")}`, "To survey the area again, go back to Spot.");
      else say("Tap what has changed", "Then set the reach, for one spot or a whole area.");
    },

    async submit() {
      const change = await post("survey/delete", { ids: chosen().map((spot) => spot.id) });
      [centre, deleted] = [null, change.ids.length];
      await desk.changed(change, "What you deleted is back.");
    },

    leave() {
      [centre, deleted] = [null, 0];
    },
  };
}
