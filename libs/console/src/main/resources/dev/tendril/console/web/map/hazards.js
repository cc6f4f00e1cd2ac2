// Finds the danger circles to draw: a query for "within 100 feet of a crane" puts one around each crane.
import { metresOf } from "../shared/distance.js";
import { tokens } from "../ui/editor.js";

/** @import { Service, Subscription } from "../shared/api-types.js" */

/** Matches a query's distance limit if it is one literal or parameter, but not a sum like `:range + arm.reach`. */
const NEAR =
  /\bdiff\s*\(\s*(\w+)\.location\s*,\s*(\w+)\.location\s*\)\s*<=?\s*(?::(\w+)|([\d.]+\s*\w*))\s*(?:$|and\b|every\b|for\b|clear\b)/i;

/**
 * The widest range at which anybody is warned of each type, by its name in lower case.
 * @param {Subscription[]} subscriptions
 * @param {Service[]} services
 */
export function hazardsOf(subscriptions, services) {
  /** @type {Map<string, number>} */
  const ranges = new Map();
  for (const subscription of subscriptions.filter(({ state }) => state === "active")) {
    const service = services.find(({ name }) => name === subscription.service);
    const words = tokens(subscription.query ?? service?.query ?? "").filter((token) => !/^(--|\/\*|')/.test(token));
    const query = words.join("");
    const [, first, second, parameter, literal] = NEAR.exec(query) ?? [];
    const relations = [
      ...query.matchAll(new RegExp(`(?:from|join|,)\\s*(\\w+)\\s+(?:as\\s+)?(?:${first}|${second})\\b(?!\\.)`, "gi")),
    ];
    const type = relations.map(([, name = ""]) => name.toLowerCase()).findLast((name) => name !== "self");
    const range = metresOf(
      parameter ? (subscription.params[parameter] ?? service?.params[parameter]?.default) : literal,
    );
    if (type && range > (ranges.get(type) ?? 0)) ranges.set(type, range);
  }
  return ranges;
}
