// The visitors' page: photos become a dot on the plan, and a destination becomes a route.

import { get, sentence, signIn, upload } from "./api.js";
import { $, attempt, floorName, metres, say } from "./dom.js";
import { Guide } from "./guide.js";
import { FloorMap } from "./map.js";
import { GREY } from "./pen.js";
import { MOST_PHOTOS, takePhotos, thumbnail, Tray } from "./photos.js";

const SURE = 0.9; // a floor less likely than this is only "probably" right
const ROUGH = 5; // metres: with a wider radius, another photo is worth asking for
const COMPASS = ["right", "top right", "top", "top left", "left", "bottom left", "bottom", "bottom right"];

signIn("visitor", "surveyor");
const map = new FloorMap($("map"), (floor) => get(`floors/${floor}/plan`));
const guide = new Guide(map, pick);
const tray = new Tray($("tray"), attempt(locate));
let site, here = null, wifi = null, latest = 0;

async function load() {
  site = await get("site");
  document.title = `Where am I? ${site.name}`;
  map.setFloors(site.name, site.floors);
  guide.setPlaces(site.places);
  $("camera").hidden = !site.photos;
}

function welcome() {
  const photos = "Take a photo of what is around you. It is used once, and not kept.";
  const scans = "This site locates by WiFi, which a browser cannot scan. Tap the map to say where you are.";
  say("Where are you?", site.photos ? photos : scans);
}

async function locate() {
  const turn = ++latest, { photos } = tray;
  $("add").hidden = !photos.length || photos.length >= MOST_PHOTOS;
  $("take").textContent = photos.length ? "New photo" : "Take a photo";
  if (!photos.length) return welcome(), settle(null);
  say("Finding you…");
  let fix;
  try {
    fix = await upload("locate", { wifi }, { photos });
  } catch (error) {
    if (turn !== latest) return;
    say("No answer");
    await settle(null);
    throw error;
  }
  if (turn !== latest) return;
  if (fix.status !== "ok") {
    say("Not sure where you are", `${sentence(fix.reason)} ${advice()}`);
    return settle(null);
  }
  if (!map.find(fix.floor)) await load(); // the site was rebuilt with a new floor
  say(fix.label ? `Near ${fix.label}` : "You are here", describe(fix));
  await settle(fix);
}

function advice() {
  const next = tray.photos.length < MOST_PHOTOS ? "Turn round and add a photo with +" : "Walk a few steps and try again";
  return `${next}. Long views with signs and doors work best. Or tap the map where you are.`;
}

function describe(fix) {
  const floor = floorName(map.find(fix.floor)), unsure = fix.floor_probability < SURE;
  const facing = fix.heading == null ? "" : `, facing the ${COMPASS[Math.round(fix.heading / 45) % 8]} of the map`;
  const more = (unsure || fix.radius > ROUGH) && tray.photos.length < MOST_PHOTOS;
  return `${floor}${unsure ? " (probably)" : ""}, within ${metres(fix.radius)}${facing}.`
    + (more ? " Add a photo facing another way to be surer." : "");
}

/** Take a place that the visitor chose as theirs. */
function pick(place) {
  latest++;
  say(place.label ? `At ${place.label}` : "Starting here", `${floorName(map.find(place.floor))}, as you chose.`);
  return settle(place);
}

async function settle(place) {
  here = place;
  if (place?.radius || place?.label) map.visit(place); // where a finger chose is in view already
  map.draw();
  await guide.setStart(place);
}

async function startOver(files, scan = null) {
  wifi = scan;
  tray.set([]);
  await addPhotos(files);
}

async function addPhotos(files) {
  await tray.add(files);
  await locate();
}

async function offerSamples() {
  const samples = site.photos ? await get("samples") : [];
  const tiles = samples.map(async (sample, index) => {
    const photos = await Promise.all(sample.photos.slice(0, MOST_PHOTOS).map(get));
    return thumbnail(photos[0], `Sample ${index + 1}`, attempt(() => startOver(photos, sample.wifi)));
  });
  $("sample-list").replaceChildren(...(await Promise.all(tiles)));
  $("samples").hidden = !samples.length;
}

map.onDraw = (pen) => {
  const { floor, plan, footprint } = map.floor;
  if (!plan) {
    pen.discs(footprint.map(([x, y]) => ({ floor, x, y })), Math.max(4, 1.2 * pen.scale), { fill: "#8793a666" });
  }
  for (const other of here?.alternatives ?? []) pen.dots([other], GREY, 4);
  guide.draw(pen);
  if (!plan) pen.labels(site.places); // a plan has its own lettering
  if (here) pen.person(here);
};
map.onTap = (place) => here?.radius || attempt(pick)(place); // a stray tap must not undo a fix
map.onHome = () => (here ? map.visit(here) : map.frame());
$("take").onclick = () => takePhotos(attempt(startOver));
$("add").onclick = () => takePhotos(attempt(addPhotos));

attempt(async () => {
  say("Where are you?");
  await load();
  welcome();
  await offerSamples();
})();
