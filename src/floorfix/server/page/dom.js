// Small helpers for both pages. Text from the site only ever becomes text, never markup.

export const $ = (id) => document.getElementById(id);

export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

/** Say where things stand. A screen reader reads out what changed. */
export function say(headline, detail = "") {
  for (const [id, text] of Object.entries({ headline, detail })) {
    if ($(id).textContent !== text) $(id).textContent = text;
  }
}

export function complain(text) {
  $("problem").textContent = text;
  if (text) $("problem").scrollIntoView({ block: "nearest" });
}

/** Wrap a handler, so that the page shows that it is working, and any error. */
export const attempt = (work) => async (...given) => {
  complain("");
  document.body.classList.add("working");
  try {
    await work(...given);
  } catch (error) {
    complain(error.message);
  } finally {
    document.body.classList.remove("working");
  }
};

/** Open the file chooser or the camera, and hand over whatever is chosen. */
export function chooseFiles(attributes, use) {
  document.querySelector("input[type=file]")?.remove();
  const input = make("input", { type: "file", hidden: "", ...attributes });
  input.addEventListener("change", () => input.files.length && use([...input.files]));
  document.body.append(input); // Safari forgets an input that is not on the page
  input.click();
}

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const metres = (length) => `${length < 10 ? +length.toFixed(1) : Math.round(length)} m`;

export const floorName = (floor) => floor.name || `Floor ${floor.floor}`;
