// Draws a scene. Dots are stamped from small images, which keeps thousands of them smooth.
import { STYLES } from "./scene.js";

/** @import { Palette } from "../ui/palette.js" */
/** @import { Lens, Pixel } from "./lens.js" */
/** @import { Dot, Scene } from "./scene.js" */
/** @import { Point } from "../shared/shapes.js" */
/** @typedef {Pixel & {dot: Dot}} Placed */

const STAMP = 18;
const MOST_LABELS = 80;
const MOST_CIRCLES = 500;

/** Small images of the marks, made as they are needed. A stale one is hollow as well as grey. */
export class Stamps {
  /** @type {Map<number, ImageBitmap>} */
  #made = new Map();

  /** @param {Palette} palette */
  constructor(palette) {
    this.palette = palette;
  }

  /** @param {Dot} dot @param {number} size in the screen's own pixels */
  of({ style, stale }, size) {
    const key = (size * STYLES.length + (style % STYLES.length)) * (stale ? -1 : 1);
    let stamp = this.#made.get(key);
    if (!stamp) {
      const { shape, colour = 0 } = STYLES[style % STYLES.length] ?? {};
      const canvas = new OffscreenCanvas(size, size);
      const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
      pen.scale(size / STAMP, size / STAMP);
      pen.translate(2, 2);
      pen.lineJoin = "round";
      pen.lineWidth = 1.5;
      pen.fillStyle = stale ? this.palette.ground : (this.palette.series[colour] ?? "");
      pen.strokeStyle = stale ? this.palette.stale : this.palette.surface;
      pen.fill(new Path2D(shape));
      pen.stroke(new Path2D(shape));
      stamp = canvas.transferToImageBitmap();
      this.#made.set(key, stamp);
    }
    return stamp;
  }
}

export class Drawing {
  /** @param {CanvasRenderingContext2D} pen @param {Lens} lens @param {Palette} palette */
  constructor(pen, lens, palette) {
    this.pen = pen;
    this.lens = lens;
    this.palette = palette;
  }

  /** @param {NonNullable<Scene["areas"]>} areas */
  areas(areas) {
    for (const { rings } of areas) {
      this.pen.beginPath();
      for (const ring of rings) this.#line(ring);
      this.#zone(this.palette.danger);
    }
    for (const { label, rings } of areas.slice(0, MOST_LABELS)) {
      const corners = (rings[0] ?? []).map(this.lens.pixel).sort((a, b) => a.y - b.y);
      const tall = (corners.at(-1)?.y ?? 0) - (corners[0]?.y ?? 0) > 24;
      const left = Math.min(...corners.map(({ x }) => x));
      if (corners[0] && tall) this.#text(label, left, corners[0].y - 9, this.palette.muted);
    }
  }

  /** @param {Placed[]} placed */
  ranges(placed) {
    let drawn = 0;
    for (const { x, y, dot } of placed) {
      const radius = (dot.range ?? 0) * this.lens.pixelsPerMetre(dot.at.lat);
      if (radius < 9 || !this.lens.sees({ x, y }, radius) || ++drawn > MOST_CIRCLES) continue;
      this.pen.beginPath();
      this.pen.arc(x, y, radius, 0, 2 * Math.PI);
      this.#zone(dot.stale ? this.palette.stale : this.palette.danger);
    }
  }

  /** @param {NonNullable<Scene["track"]>} track */
  track({ points, upTo }) {
    this.pen.beginPath();
    this.#line(points);
    this.#stroke(this.palette.edge, 2);
    this.pen.beginPath();
    this.#line(points.slice(0, upTo + 1));
    this.#stroke(this.palette.accent, 2.5);
    const now = points[upTo];
    if (now) this.ring(this.lens.pixel(now), 3, this.palette.accent, 6);
  }

  /** A line between the two, and a sign on the first. @param {"enter" | "unknown"} kind @param {Pixel[]} ends */
  warning(kind, [first, second]) {
    if (!first) return;
    const { pen, palette } = this;
    const colour = kind === "enter" ? palette.danger : palette.doubt;
    if (second) {
      pen.beginPath();
      pen.moveTo(first.x, first.y);
      pen.lineTo(second.x, second.y);
      this.#stroke(colour, 2, kind === "enter" ? [] : [3, 4]);
    }
    if (!this.lens.sees(first, 30)) return;
    this.ring(first, 11, colour, 2);
    this.ring({ x: first.x - 11, y: first.y - 13 }, 4, colour, 8);
    pen.fillStyle = palette.surface;
    pen.font = `bold ${palette.font}`;
    pen.textAlign = "center";
    pen.fillText(kind === "enter" ? "!" : "?", first.x - 11, first.y - 12);
    pen.textAlign = "start";
    pen.font = palette.font;
  }

  /** @param {Placed[]} visible @param {Stamps} stamps */
  dots(visible, stamps) {
    const crowded = visible.length > 1000;
    const scale = devicePixelRatio;
    const size = Math.round(scale * (crowded ? 11 : STAMP));
    // On whole pixels a stamp is a plain copy. A few dots can afford to glide between them.
    const place = crowded ? Math.round : Number;
    this.pen.save();
    this.pen.resetTransform();
    for (const { x, y, dot } of visible) {
      this.pen.drawImage(stamps.of(dot, size), place(x * scale - size / 2), place(y * scale - size / 2));
    }
    this.pen.restore();
  }

  /** Names the dots that have room for it, when few are in view. @param {Placed[]} visible */
  labels(visible) {
    if (visible.length > MOST_LABELS) return;
    /** @type {{x: number, y: number, width: number}[]} */
    const taken = visible.map(({ x, y }) => ({ x: x - 6, y, width: 12 }));
    for (const each of visible) {
      const box = { x: each.x + 14, y: each.y, width: this.pen.measureText(short(each.dot.label)).width };
      if (taken.some(({ x, y, width }) => Math.abs(y - box.y) < 13 && x < box.x + box.width && box.x < x + width))
        continue;
      taken.push(box);
      this.label(each);
    }
  }

  /** @param {Placed} placed */
  label({ x, y, dot }) {
    this.#text(dot.label, x + 14, y, dot.stale ? this.palette.muted : this.palette.text);
  }

  /** @param {Pixel} centre @param {number} radius @param {string} colour @param {number} width */
  ring({ x, y }, radius, colour, width) {
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
    this.#stroke(colour, width);
  }

  /** @param {Point[]} points */
  #line(points) {
    points.map(this.lens.pixel).forEach(({ x, y }, index) => {
      if (index) this.pen.lineTo(x, y);
      else this.pen.moveTo(x, y);
    });
  }

  /** @param {string} colour */
  #zone(colour) {
    this.pen.fillStyle = colour;
    this.pen.globalAlpha = 0.08;
    this.pen.fill("evenodd");
    this.pen.globalAlpha = 0.6;
    this.#stroke(colour, 1.25, [6, 4]);
    this.pen.globalAlpha = 1;
  }

  /** @param {string} colour @param {number} width @param {number[]} dashes */
  #stroke(colour, width, dashes = []) {
    this.pen.strokeStyle = colour;
    this.pen.lineWidth = width;
    this.pen.setLineDash(dashes);
    this.pen.stroke();
    this.pen.setLineDash([]);
  }

  /** @param {string} text @param {number} x @param {number} y @param {string} colour */
  #text(text, x, y, colour) {
    this.pen.strokeStyle = this.palette.ground;
    this.pen.lineWidth = 3;
    this.pen.strokeText(short(text), x, y);
    this.pen.fillStyle = colour;
    this.pen.fillText(short(text), x, y);
  }
}

/** @param {string} label */
const short = (label) => (label.length > 32 ? `${label.slice(0, 31)}…` : label);
