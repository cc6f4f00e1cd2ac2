// The theme's colours, for what is drawn on a canvas.
import { useEffect, useState } from "preact/hooks";

const NAMES = /** @type {const} */ ([
  "text",
  "muted",
  "line",
  "edge",
  "surface",
  "ground",
  "accent",
  "danger",
  "doubt",
  "stale",
]);
export const SERIES = 6;

/** @typedef {Record<(typeof NAMES)[number], string> & {series: string[], font: string}} Palette */

/** @returns {Palette} */
function read() {
  const probe = document.body.appendChild(document.createElement("span"));
  /** @param {string} name */
  function colour(name) {
    probe.style.color = `var(--${name})`;
    return getComputedStyle(probe).color;
  }
  const palette = {
    ...Object.fromEntries(NAMES.map((name) => [name, colour(name)])),
    series: Array.from({ length: SERIES }, (_, index) => colour(`series-${index}`)),
    font: `12px ${getComputedStyle(probe).fontFamily}`,
  };
  probe.remove();
  return /** @type {Palette} */ (palette);
}

export function usePalette() {
  const [palette, setPalette] = useState(read);
  useEffect(() => {
    const follow = () => setPalette(read());
    addEventListener("theme", follow);
    return () => removeEventListener("theme", follow);
  }, []);
  return palette;
}
