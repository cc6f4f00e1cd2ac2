// A warning's row as a sentence that can be taken in at a glance.
import { distanceInWords } from "../shared/distance.js";
import { show } from "../shared/format.js";

/** @import { StandingRow } from "../shared/api-types.js" */

/** Names of result columns that are taken to hold a distance in metres, since rows carry no units. */
const DISTANCE = /^(dist(ance)?|diff|gap|away|met(er|re)s)$/i;

/** @param {string} name such as "Crane_Arm" or "windSpeed" */
const spaced = (name) =>
  name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replaceAll("_", " ")
    .toLowerCase();

/** @param {unknown} value */
const rounded = (value) =>
  typeof value === "number"
    ? String(Math.abs(value) < 1 ? Number(value.toPrecision(2)) : +value.toFixed(1))
    : show(value);

/**
 * @param {StandingRow} standing
 * @param {{self?: string, range?: unknown, past?: boolean}} terms the worker's own subject and warning distance
 */
export function rowInWords({ subjects, row }, { self, range, past }) {
  const other = subjects.findLast((subject) => subject.toLowerCase() !== self?.toLowerCase());
  const type = spaced(other?.split("/")[0] ?? "");
  const columns = Object.entries(row ?? {}).filter(([, value]) => value != null);
  const distance = columns.find(([name, value]) => DISTANCE.test(name) && typeof value === "number");
  /** @param {[string, unknown]} column */
  const phrase = ([name, value]) => `${/^(id|name)$/i.test(name) ? type : spaced(name)} ${rounded(value)}`.trim();
  const naming = columns.find(([name, value]) => typeof value === "string" || /^id$/i.test(name));
  const what = naming ? phrase(naming) : type;
  const rest = columns.filter((column) => column !== distance && column !== naming).map(phrase);
  const lead = distance
    ? `${what || "it"} ${past ? "was" : "is"} ${distanceInWords(Number(distance[1]), range)} away`
    : what;
  const sentence = [lead || "you are warned", ...rest].join(", ");
  return `${sentence.charAt(0).toUpperCase()}${sentence.slice(1)}.`;
}
