import { drawGraticule, drawScale } from "./graticule.js";
import { projectionOf } from "./projection.js";
import { ScenePainter, SpriteCache } from "./scene-painter.js";

/** @import { Map as LeafletMap } from "leaflet" */
/** @import { Point } from "../shared/api-types.js" */
/** @import { Palette } from "../ui/palette.js" */
/** @import { Placed } from "./scene-painter.js" */
/** @import { Pixel } from "./projection.js" */
/** @import { Dot, Scene } from "./scene.js" */

/** How long a dot's move to its new position is animated. */
const MOVE_MILLIS = 900;
const PICK_PIXELS = 14;
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** One canvas over a map, drawn again only while something moves. */
export class CanvasOverlay {
  /** @type {Scene} */
  #scene = { dots: [] };
  /** Where each moving dot's animation began. @type {Map<string, Point>} */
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
  #sprites;

  /** @param {LeafletMap} map @param {HTMLCanvasElement} canvas @param {Palette} palette */
  constructor(map, canvas, palette) {
    this.#map = map;
    this.#canvas = canvas;
    this.#palette = palette;
    this.#sprites = new SpriteCache(palette);
    map.on("move zoom resize", () => this.#redraw());
    map.on("unload", () => cancelAnimationFrame(this.#frame));
    map.on("mousemove", (event) => this.#hover(this.dotAt(event.containerPoint)?.key));
  }

  /** @param {Scene} scene @param {Palette} palette @param {boolean} tiled */
  show(scene, palette, tiled) {
    if (scene.dots !== this.#scene.dots && !reducedMotion.matches) this.#startMoves(scene.dots);
    if (palette !== this.#palette) this.#sprites = new SpriteCache(palette);
    this.#scene = scene;
    this.#palette = palette;
    this.#tiled = tiled;
    this.#redraw();
  }

  /** @param {Pixel} pixel */
  dotAt(pixel) {
    /** @param {Pixel} other */
    const distance = (other) => Math.hypot(other.x - pixel.x, other.y - pixel.y);
    return this.#visible.filter((each) => distance(each) < PICK_PIXELS).sort((a, b) => distance(a) - distance(b))[0]
      ?.dot;
  }

  /** @param {Dot[]} dots */
  #startMoves(dots) {
    const progress = this.#progress();
    const before = new Map(this.#scene.dots.map((dot) => [dot.key, this.#place(dot, progress)]));
    this.#origins = new Map();
    for (const { key, at } of dots) {
      const from = before.get(key);
      if (from && (from.lat !== at.lat || from.lon !== at.lon)) this.#origins.set(key, from);
    }
    this.#movedAt = performance.now();
  }

  #progress() {
    return Math.min(1, (performance.now() - this.#movedAt) / MOVE_MILLIS);
  }

  /** @param {Dot} dot @param {number} progress @returns {Point} */
  #place({ key, at }, progress) {
    const from = progress < 1 && this.#origins.get(key);
    return from
      ? { lat: from.lat + (at.lat - from.lat) * progress, lon: from.lon + (at.lon - from.lon) * progress }
      : at;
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
      const progress = this.#progress();
      this.#draw(progress);
      if (progress < 1 && this.#visible.some(({ dot }) => this.#origins.has(dot.key))) this.#redraw();
    });
  }

  /** @param {number} progress */
  #draw(progress) {
    const projection = projectionOf(this.#map);
    if (!projection.width || !projection.height) return;
    const { dots, areas = [], warnings = [], track, chosen } = this.#scene;
    const context = this.#blank(projection.width, projection.height);
    if (!this.#tiled) drawGraticule(context, this.#map, projection, this.#palette);
    context.textBaseline = "middle";

    const placed = dots.map((dot) => {
      const { x, y } = projection.pixel(this.#place(dot, progress));
      return { x, y, dot };
    });
    const wanted = new Set([chosen, this.#hovered, ...warnings.flatMap(({ subjects }) => subjects)]);
    const named = new Map(placed.filter(({ dot }) => wanted.has(dot.key)).map((each) => [each.dot.key, each]));
    this.#visible = placed.filter((each) => projection.sees(each));

    const painter = new ScenePainter(context, projection, this.#palette);
    painter.areas(areas);
    painter.ranges(placed);
    if (track) painter.track(track);
    painter.dots(this.#visible, this.#sprites);
    // Draw warnings last, so that they cover a mark for the same subject's unknown state.
    for (const { kind, subjects } of warnings.toSorted((a, b) => b.kind.localeCompare(a.kind))) {
      painter.warning(
        kind,
        subjects.flatMap((key) => named.get(key) ?? []),
      );
    }
    painter.dots([...named.values()], this.#sprites);
    painter.labels(this.#visible);
    for (const each of [chosen, this.#hovered].flatMap((key) => named.get(key ?? "") ?? [])) {
      painter.ring(each, 11, this.#palette.text, 1.5);
      painter.label(each);
    }
    drawScale(context, this.#map, projection, this.#palette);
  }

  /** @param {number} width @param {number} height */
  #blank(width, height) {
    const canvas = this.#canvas;
    const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, width, height);
    context.font = this.#palette.font;
    context.lineJoin = "round";
    return context;
  }
}
