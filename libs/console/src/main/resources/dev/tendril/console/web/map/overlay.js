import { Drawing, Stamps } from "./drawing.js";
import { drawGraticule, drawScale } from "./graticule.js";
import { lensOf } from "./lens.js";

/** @import { Map as LeafletMap } from "leaflet" */
/** @import { Point } from "../shared/shapes.js" */
/** @import { Palette } from "../ui/palette.js" */
/** @import { Placed } from "./drawing.js" */
/** @import { Pixel } from "./lens.js" */
/** @import { Dot, Scene } from "./scene.js" */

/** The milliseconds in which a dot glides to where it has been reported. */
const GLIDE = 900;
const REACH = 14;
const still = matchMedia("(prefers-reduced-motion: reduce)");

/** One canvas over a map, drawn again only while something moves. */
export class Overlay {
  /** @type {Scene} */
  #scene = { dots: [] };
  /** Where each dot that has moved set out from. @type {Map<string, Point>} */
  #origins = new Map();
  #movedAt = 0;
  /** @type {Placed[]} */
  #visible = [];
  /** @type {string | undefined} */
  #hovered;
  #frame = 0;
  #tiled = false;
  #map;
  #canvas;
  #palette;
  #stamps;

  /** @param {LeafletMap} map @param {HTMLCanvasElement} canvas @param {Palette} palette */
  constructor(map, canvas, palette) {
    this.#map = map;
    this.#canvas = canvas;
    this.#palette = palette;
    this.#stamps = new Stamps(palette);
    map.on("move zoom resize", () => this.#redraw());
    map.on("unload", () => cancelAnimationFrame(this.#frame));
    map.on("mousemove", (event) => this.#hover(this.dotAt(event.containerPoint)?.key));
  }

  /** @param {Scene} scene @param {Palette} palette @param {boolean} tiled */
  show(scene, palette, tiled) {
    if (scene.dots !== this.#scene.dots && !still.matches) this.#setOut(scene.dots);
    if (palette !== this.#palette) this.#stamps = new Stamps(palette);
    this.#scene = scene;
    this.#palette = palette;
    this.#tiled = tiled;
    this.#redraw();
  }

  /** @param {Pixel} pixel */
  dotAt(pixel) {
    /** @param {Pixel} other */
    const distance = (other) => Math.hypot(other.x - pixel.x, other.y - pixel.y);
    return this.#visible.filter((each) => distance(each) < REACH).sort((a, b) => distance(a) - distance(b))[0]?.dot;
  }

  /** @param {Dot[]} dots */
  #setOut(dots) {
    const share = this.#share();
    const before = new Map(this.#scene.dots.map((dot) => [dot.key, this.#place(dot, share)]));
    this.#origins = new Map();
    for (const { key, at } of dots) {
      const from = before.get(key);
      if (from && (from.lat !== at.lat || from.lon !== at.lon)) this.#origins.set(key, from);
    }
    this.#movedAt = performance.now();
  }

  #share() {
    return Math.min(1, (performance.now() - this.#movedAt) / GLIDE);
  }

  /** @param {Dot} dot @param {number} share @returns {Point} */
  #place({ key, at }, share) {
    const from = share < 1 && this.#origins.get(key);
    return from ? { lat: from.lat + (at.lat - from.lat) * share, lon: from.lon + (at.lon - from.lon) * share } : at;
  }

  /** @param {string | undefined} key */
  #hover(key) {
    if (key === this.#hovered) return;
    this.#hovered = key;
    this.#map.getContainer().style.cursor = key ? "pointer" : "";
    this.#redraw();
  }

  #redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      const share = this.#share();
      this.#draw(share);
      if (share < 1 && this.#visible.some(({ dot }) => this.#origins.has(dot.key))) this.#redraw();
    });
  }

  /** @param {number} share */
  #draw(share) {
    const lens = lensOf(this.#map);
    if (!lens.width || !lens.height) return;
    const { dots, areas = [], warnings = [], track, chosen } = this.#scene;
    const pen = this.#blank(lens.width, lens.height);
    if (!this.#tiled) drawGraticule(pen, this.#map, lens, this.#palette);
    pen.textBaseline = "middle";

    const placed = dots.map((dot) => {
      const { x, y } = lens.pixel(this.#place(dot, share));
      return { x, y, dot };
    });
    const wanted = new Set([chosen, this.#hovered, ...warnings.flatMap(({ subjects }) => subjects)]);
    const named = new Map(placed.filter(({ dot }) => wanted.has(dot.key)).map((each) => [each.dot.key, each]));
    this.#visible = placed.filter((each) => lens.sees(each));

    const drawing = new Drawing(pen, lens, this.#palette);
    drawing.areas(areas);
    drawing.ranges(placed);
    if (track) drawing.track(track);
    drawing.dots(this.#visible, this.#stamps);
    // A warning is drawn last, over a mere unknown of the same subject.
    for (const { kind, subjects } of warnings.toSorted((a, b) => b.kind.localeCompare(a.kind))) {
      drawing.warning(
        kind,
        subjects.flatMap((key) => named.get(key) ?? []),
      );
    }
    drawing.dots([...named.values()], this.#stamps);
    drawing.labels(this.#visible);
    for (const each of [chosen, this.#hovered].flatMap((key) => named.get(key ?? "") ?? [])) {
      drawing.ring(each, 11, this.#palette.text, 1.5);
      drawing.label(each);
    }
    drawScale(pen, this.#map, lens, this.#palette);
  }

  /** @param {number} width @param {number} height */
  #blank(width, height) {
    const canvas = this.#canvas;
    const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width, height);
    pen.font = this.#palette.font;
    pen.lineJoin = "round";
    return pen;
  }
}
