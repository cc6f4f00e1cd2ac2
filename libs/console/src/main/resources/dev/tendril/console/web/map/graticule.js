// What gives a map without tiles its bearings: parallels, meridians and a scale.

/** @import { Map as LeafletMap } from "leaflet" */
/** @import { Palette } from "../ui/palette.js" */
/** @import { Lens } from "./lens.js" */

/** The greatest of 1, 2 or 5 times a power of ten that is at most `limit`. @param {number} limit */
function roundDown(limit) {
  const power = 10 ** Math.floor(Math.log10(limit));
  return power * ([5, 2].find((digit) => digit * power <= limit) ?? 1);
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} pixels the length of that span
 * @param {string} signs the letters for positive and negative
 * @returns {[number, string][]}
 */
function lines(from, to, pixels, signs) {
  const step = roundDown(((to - from) * 240) / pixels);
  const first = Math.ceil(from / step);
  const digits = Math.max(0, -Math.floor(Math.log10(step)));
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => {
    const degrees = (first + index) * step;
    return [degrees, `${Math.abs(degrees).toFixed(digits)}° ${signs[degrees < 0 ? 1 : 0]}`];
  });
}

/** @param {CanvasRenderingContext2D} pen @param {LeafletMap} map @param {Lens} lens @param {Palette} palette */
export function drawGraticule(pen, map, lens, palette) {
  const bounds = map.getBounds();
  pen.textBaseline = "alphabetic";
  for (const [lon, text] of lines(bounds.getWest(), bounds.getEast(), lens.width, "EW")) {
    if (Math.abs(lon) > 180) continue;
    const x = Math.round(lens.pixel({ lat: 0, lon }).x);
    pen.fillStyle = palette.line;
    pen.fillRect(x, 0, 1, lens.height);
    pen.fillStyle = palette.stale;
    pen.fillText(text, x + 5, 15);
  }
  for (const [lat, text] of lines(bounds.getSouth(), bounds.getNorth(), lens.height, "NS")) {
    const y = Math.round(lens.pixel({ lat, lon: 0 }).y);
    pen.fillStyle = palette.line;
    pen.fillRect(0, y, lens.width, 1);
    pen.fillStyle = palette.stale;
    if (y > 36 && y < lens.height - 40) pen.fillText(text, 6, y - 5);
  }
}

/** @param {CanvasRenderingContext2D} pen @param {LeafletMap} map @param {Lens} lens @param {Palette} palette */
export function drawScale(pen, map, lens, palette) {
  const perMetre = lens.pixelsPerMetre(map.getCenter().lat);
  const metres = roundDown(110 / perMetre);
  const y = lens.height - 14;
  pen.fillStyle = palette.text;
  pen.textBaseline = "alphabetic";
  pen.fillRect(12, y, metres * perMetre, 2);
  pen.fillRect(12, y - 5, 2, 5);
  pen.fillRect(10 + metres * perMetre, y - 5, 2, 5);
  pen.fillText(metres < 1000 ? `${metres} m` : `${metres / 1000} km`, 12, y - 9);
}
