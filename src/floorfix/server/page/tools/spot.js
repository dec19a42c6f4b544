// Tap where you stand, take the photos, and save. A label alone makes a destination.

import { post, upload } from "../api.js";
import { $, attempt, count, say } from "../dom.js";
import { MOST_PHOTOS, takePhotos, Tray } from "../photos.js";

const TURN = 360 / MOST_PHOTOS;

export function spotTool(desk) {
  const tray = new Tray($("tray"), desk.refresh);
  let place = null, scan = null, saved = false;
  let turns = new Map(); // for each photo, how many quarter turns it is from the first direction

  const facing = (quarters) => (450 - $("facing").value - quarters * TURN + 360) % 360;
  const taken = () => tray.photos.map((photo) => turns.get(photo));
  const nextTurn = () => [0, 1, 2, 3].find((quarters) => !taken().includes(quarters));

  /** The scan takes seconds, so it runs while the photos are taken. */
  function startScan() {
    scan = place && $("scan").checked ? post("survey/scan") : null;
    scan?.catch(() => {}); // saving reports it
  }

  const addPhotos = attempt(async (files) => {
    for (const file of files) {
      const quarters = nextTurn();
      await tray.add([file]);
      turns.set(tray.photos.at(-1), quarters);
      desk.refresh();
    }
  });
  $("take").onclick = () => takePhotos(addPhotos);
  $("facing").oninput = $("label").oninput = desk.refresh;
  $("scan").onchange = () => (startScan(), desk.refresh());
  addEventListener("beforeunload", (event) => tray.photos.length && event.preventDefault());

  return {
    undoable: true,

    tap(tapped) {
      place = tapped;
      startScan();
    },

    draw(pen) {
      if (place) pen.person({ ...place, heading: nextTurn() === undefined ? null : facing(nextTurn()) });
    },

    show() {
      const photos = tray.photos.length, full = photos === MOST_PHOTOS, label = $("label").value.trim();
      $("scan").disabled = !desk.survey.scanner;
      if (!desk.survey.scanner) $("scanning").lastChild.textContent = " No WiFi scanner on the server’s computer";
      $("facing").disabled = photos > 0;
      $("take").disabled = !place || full;
      $("take").classList.toggle("primary", Boolean(place) && !full);
      $("take").textContent = `Photo ${Math.min(photos + 1, MOST_PHOTOS)} of ${MOST_PHOTOS}`;
      $("save").disabled = !place || !(photos || label || $("scan").checked);
      if (!place && saved) say("Saved", `${count(desk.survey.spots.length, "spot")} so far. Walk 2 to 3 m, and tap again.`);
      else if (!place) say("Tap where you stand", "Green is covered by photos, and amber by WiFi alone.");
      else if (!photos) say("Face along the beam", "Take a photo. Or give only a label, to make a destination.");
      else if (!full) say("Turn right, with the beam", "Take the next photo from the same spot.");
      else say("All round", "Give the spot a label if it has a name, and save.");
    },

    async submit() {
      say("Saving…");
      try {
        const wifi = await scan?.catch((error) => {
          startScan();
          throw error;
        });
        const photos = [...tray.photos].sort((a, b) => turns.get(a) - turns.get(b));
        const headings = photos.map((photo) => facing(turns.get(photo)));
        const change = await upload("survey/captures", { ...place, headings, label: $("label").value, wifi }, { photos });
        [place, scan, saved, turns] = [null, null, true, new Map()];
        tray.set([]);
        $("label").value = "";
        await desk.changed(change, "That spot is gone again.");
      } finally {
        desk.refresh();
      }
    },
  };
}
