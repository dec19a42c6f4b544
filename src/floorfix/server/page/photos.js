// Taking photos, shrinking them before they are sent, and showing them.

import { chooseFiles, make } from "./dom.js";

export const MOST_PHOTOS = 4;
const LONGEST_SIDE = 1280; // pixels: more than the locator looks at, and a fifth of a megabyte
const QUALITY = 0.88;
const EXIF_DIRECTORY = 0x8769, FOCAL_LENGTH = 0xa405; // TIFF tags; the second is as on 35 mm film

export const takePhotos = (use) => chooseFiles({ accept: "image/*", capture: "environment", multiple: "" }, use);

/** Return a small upright JPEG. Of the tags, only the focal length stays: it sharpens the fix. */
async function shrink(file) {
  const image = await createImageBitmap(file).catch(() => null);
  if (!image) return file; // HEIC, say, which the server can read though this browser cannot
  const scale = Math.min(1, LONGEST_SIDE / Math.max(image.width, image.height));
  const canvas = make("canvas", { width: Math.ceil(image.width * scale), height: Math.ceil(image.height * scale) });
  const pen = canvas.getContext("2d");
  pen.imageSmoothingQuality = "high";
  pen.drawImage(image, 0, 0, canvas.width, canvas.height);
  image.close();
  const jpeg = await new Promise((done) => canvas.toBlob(done, "image/jpeg", QUALITY));
  const focal = await focalLength(file).catch(() => 0);
  return focal ? new Blob([jpeg.slice(0, 2), exifSegment(focal), jpeg.slice(2)], { type: jpeg.type }) : jpeg;
}

/** Read a JPEG's focal length. For any other file this throws, or gives nothing. */
async function focalLength(file) {
  const head = new DataView(await file.slice(0, 1 << 18).arrayBuffer());
  let at = 2;
  while (head.getUint16(at) !== 0xffe1 || head.getUint32(at + 4) !== 0x45786966) at += 2 + head.getUint16(at + 2);
  const tiff = new DataView(head.buffer, at + 10), little = tiff.getUint8(0) === 0x49;
  const valueOf = (tag, directory) => {
    const entries = Array.from({ length: tiff.getUint16(directory, little) }, (_, n) => directory + 2 + 12 * n);
    const entry = entries.find((start) => tiff.getUint16(start, little) === tag);
    const short = tiff.getUint16(entry + 2, little) === 3;
    return entry && (short ? tiff.getUint16(entry + 8, little) : tiff.getUint32(entry + 8, little));
  };
  return valueOf(FOCAL_LENGTH, valueOf(EXIF_DIRECTORY, tiff.getUint32(4, little)));
}

function exifSegment(focal) {
  const words = [
    [0xffe1, 52, 0x4578, 0x6966, 0], // the marker, the length and "Exif"
    [0x4d4d, 42, 0, 8], // a big-endian TIFF header
    [1, EXIF_DIRECTORY, 4, 0, 1, 0, 26, 0, 0], // a directory with one LONG, the offset of the next
    [1, FOCAL_LENGTH, 3, 0, 1, focal, 0, 0, 0], // a directory with one SHORT
  ];
  return Uint8Array.from(words.flat().flatMap((word) => [word >> 8, word & 255]));
}

export function thumbnail(blob, label, click) {
  const source = URL.createObjectURL(blob);
  const image = make("img", { alt: "", src: source, load: () => URL.revokeObjectURL(source), error: () => image.remove() });
  return make("button", { type: "button", class: "tile", "aria-label": label, click }, image);
}

/** The photos from one spot. Tapping one removes it. */
export class Tray {
  photos = [];

  constructor(element, onRemove) {
    Object.assign(this, { element, onRemove });
  }

  async add(files) {
    if (this.photos.length + files.length > MOST_PHOTOS) throw new Error(`Use at most ${MOST_PHOTOS} photos.`);
    for (const file of files) {
      const small = await shrink(file);
      this.set([...this.photos, small]);
    }
  }

  set(photos) {
    this.photos = photos;
    const tiles = photos.map((photo, index) =>
      thumbnail(photo, `Remove photo ${index + 1}`, () => {
        this.set(photos.filter((_, other) => other !== index));
        this.onRemove();
      }),
    );
    this.element.replaceChildren(...tiles);
  }
}
