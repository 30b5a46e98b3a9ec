// Photos that the user chooses: reading them for the API, and drawing them.

import { ApiError } from "./api.js";
import { h } from "./dom.js";

/** @import { SearchedFace } from "./models" */

export const MAX_PHOTO_BYTES = 16 * 2 ** 20;
const PREVIEW_PIXELS = 256;
const ROOM_AROUND_FACE = 1.6;

/** @param {Partial<HTMLInputElement>} [options] */
export const photoInput = (options) => h("input", { type: "file", accept: "image/jpeg,image/png,image/webp", ...options });

/**
 * @param {File} file
 * @returns {Promise<{ photo: string }>}
 */
export function asFace(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(new ApiError({ code: "invalid", message: `the file ${file.name} cannot be read` }));
    reader.onload = () => resolve({ photo: String(reader.result).split(",")[1] ?? "" });
    reader.readAsDataURL(file);
  });
}

/**
 * Resolves to null if this browser cannot decode the file.
 * @param {File} file
 */
export const decode = (file) => createImageBitmap(file).catch(() => null);

/**
 * The square around a face, or else the whole photo. It is a canvas, since the page's policy allows no blob: image.
 * @param {ImageBitmap | null} photo
 * @param {SearchedFace["box"]} box
 */
export function preview(photo, box = null) {
  const canvas = h("canvas", { width: PREVIEW_PIXELS, height: PREVIEW_PIXELS });
  if (!photo) return h("span.face");
  const [left, top, width, height] = box ?? [0, 0, 1, 1];
  const side = (box ? ROOM_AROUND_FACE : 1) * Math.max(width * photo.width, height * photo.height);
  const [x, y] = [(left + width / 2) * photo.width - side / 2, (top + height / 2) * photo.height - side / 2];
  canvas.getContext("2d")?.drawImage(photo, x, y, side, side, 0, 0, PREVIEW_PIXELS, PREVIEW_PIXELS);
  return h("span.face", canvas);
}
