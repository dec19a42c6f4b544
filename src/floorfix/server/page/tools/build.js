// See the coverage, rebuild the site and try it.

import { get, post, sentence } from "../api.js";
import { $, attempt, complain, count, floorName, make, metres, say } from "../dom.js";

const POLL = 700; // milliseconds

export function buildTool(desk) {
  let build = null, fix = null, timer;

  async function watch(asked) {
    clearTimeout(timer);
    build = await asked;
    if (!desk.holds(tool)) return;
    if (build.running) timer = setTimeout(attempt(() => watch(get("survey/build"))), POLL);
    else if (build.problem) complain(sentence(build.problem));
    desk.refresh();
  }

  /** Count the square metres whose middles are near a spot with photos or a scan. */
  function area(spots) {
    const cells = new Set(), { covered } = desk;
    for (const { x, y } of spots) {
      for (let column = Math.round(x - covered); column < x + covered; column++) {
        for (let row = Math.round(y - covered); row < y + covered; row++) {
          if (Math.hypot(column + 0.5 - x, row + 0.5 - y) <= covered) cells.add(`${column} ${row}`);
        }
      }
    }
    return cells.size;
  }

  function coverage(floor) {
    const spots = desk.survey.spots.filter((spot) => spot.floor === floor.floor && (spot.photos || spot.wifi));
    const photos = spots.reduce((sum, spot) => sum + spot.photos, 0), scans = spots.filter((spot) => spot.wifi).length;
    return `${floorName(floor)}: ${count(photos, "photo")} and ${count(scans, "scan")} over ${area(spots)} m²`;
  }

  $("try-wifi").onclick = attempt(async () => {
    say("Scanning…");
    try {
      fix = await post("locate", { wifi: await post("survey/scan") });
      if (fix.status === "ok") desk.map.show(fix.floor);
    } finally {
      desk.refresh();
    }
  });

  const tool = {
    enter: attempt(() => watch(get("survey/build"))),

    draw(pen) {
      if (fix?.status === "ok") pen.person(fix);
    },

    show() {
      $("coverage").replaceChildren(...desk.survey.floors.flatMap((floor) => [coverage(floor), make("br")]));
      $("rebuild").disabled = !build || build.running;
      $("try").hidden = !build?.built;
      $("try-wifi").hidden = !build?.built || !desk.survey.scanner;
      if (!build) say("Build");
      else if (fix?.status === "ok") say("The server’s computer is here", `Within ${metres(fix.radius)}, by WiFi.`);
      else if (fix) say("Not placed", sentence(fix.reason));
      else if (build.running) say("Building…", "You can go on surveying meanwhile.");
      else if (build.problem) say("The build failed", build.built ? "Visitors still get the last site." : "");
      else if (build.stale) say("The survey has changes", "Build the site, so that visitors get them.");
      else say("The site is up to date", "Try it with a new photo, from between your spots.");
    },

    submit() {
      fix = null;
      return watch(post("survey/build"));
    },

    leave() {
      [build, fix] = [null, null];
    },
  };
  return tool;
}
