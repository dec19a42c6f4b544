// Calls to the server. Addresses are relative, so the page also works below a proxy's prefix.

const KEPT = `floorfix ${new URL(".", location).pathname}`;
const PATIENCE = 120_000; // milliseconds, as long as the server waits for an upload
const TRIES = 4; // while the server is busy

let token = "";

/** Take the token from the link, or else from this browser's last visit in one of these roles. */
export function signIn(role, ...others) {
  token = new URLSearchParams(location.hash.slice(1)).get("token");
  addEventListener("hashchange", () => location.reload());
  try {
    if (token) {
      localStorage.setItem(`${KEPT} ${role}`, token);
      history.replaceState(null, "", location.pathname); // so that sharing the address shares no token
    }
    token ||= [role, ...others].map((each) => localStorage.getItem(`${KEPT} ${each}`)).find(Boolean);
  } catch {
    // Storage is switched off, so the token stays in the address.
  }
}

async function call(path, method, body, headers = {}, tries = TRIES) {
  let response;
  try {
    if (token) headers.Authorization = `Bearer ${token}`;
    response = await fetch(`v1/${path}`, { method, body, headers, signal: AbortSignal.timeout?.(PATIENCE) });
  } catch {
    throw new Error("The server cannot be reached. Check your connection and try again.");
  }
  if (response.status === 429 && tries > 1) {
    await new Promise((done) => setTimeout(done, 1000 * (1 + Math.random()))); // so that a crowd spreads out
    return call(path, method, body, headers, tries - 1);
  }
  if (response.status === 204) return null;
  if (response.ok) {
    return response.headers.get("content-type")?.includes("json") ? response.json() : response.blob();
  }
  if (response.status === 401) throw new Error("This page needs its key. Scan the QR code again, or open the whole link.");
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(sentence(detail ?? `the server answered ${response.status}`));
}

export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");

export const get = (path) => call(path, "GET");

export const post = (path, fields = {}) =>
  call(path, "POST", JSON.stringify(fields), { "Content-Type": "application/json" });

/** Send a form. `files` maps a name to a list of blobs. */
export function upload(path, fields, files, method = "POST") {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    if (value != null) form.append(name, typeof value === "string" ? value : JSON.stringify(value));
  }
  for (const [name, blobs] of Object.entries(files)) blobs.forEach((blob) => form.append(name, blob, name));
  return call(path, method, form);
}
