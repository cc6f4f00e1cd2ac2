import { url } from "../shared/client.js";
import { badge } from "../shared/controls.js";
import { brief, number } from "../shared/format.js";
import { div, span } from "../shared/html.js";
import { hub } from "../shell/session.js";
import { loaded, useLoad } from "../ui/load.js";
import { card, empty, since } from "../ui/parts.js";
import { grid } from "../ui/table.js";
import { stateBadge, subscriberOf } from "./words.js";

/** @import { Key, Service, Subscription, Values } from "../shared/shapes.js" */

/**
 * Without a `state`, one who is granted the service but has not subscribed.
 * @typedef {{subscriber: string, state?: Subscription["state"], reason?: string, params?: Values, stale?: boolean,
 *   stalled?: boolean, lastHeard?: string, lastAcknowledged?: string, backlog?: number}} Cover
 */

async function loadCoverage() {
  /** @type {[Service[], Key[], Subscription[]]} */
  const [services, keys, subscriptions] = await Promise.all([
    hub.list("/v1/services"),
    hub.list("/v1/keys"),
    hub.list("/v1/subscriptions"),
  ]);
  const stalled = new Set(subscriptions.filter((each) => each.stalled).map((each) => each.id));
  /** @param {string} name */
  async function of(name) {
    const subscribed = subscriptions.some(({ service }) => service === name)
      ? await hub.list(url`/v1/services/${name}/coverage`)
      : [];
    /** @type {Cover[]} */
    const covers = subscribed.map((cover) => ({ ...cover, stalled: stalled.has(cover.subscription) }));
    const absent = new Set(keys.flatMap((key) => (key.subject && key.services.includes(name) ? [key.subject] : [])));
    for (const { subscriber } of covers) absent.delete(subscriber);
    const all = covers.concat([...absent].map((subscriber) => ({ subscriber })));
    return {
      name,
      covers: all.sort(
        (a, b) => Number(isCovered(a)) - Number(isCovered(b)) || a.subscriber.localeCompare(b.subscriber),
      ),
    };
  }
  return (await Promise.all(services.map(({ name }) => of(name)))).filter(({ covers }) => covers.length);
}

/** @param {Cover} cover */
const isCovered = ({ state, stale, stalled }) => state === "active" && !stale && !stalled;

/** @param {Cover} cover */
function coverBadge(cover) {
  if (!cover.state) return badge("off", "Not subscribed");
  if (cover.state !== "active" || cover.stalled) return stateBadge({ ...cover, state: cover.state });
  return cover.stale ? badge("unknown", "Not heard") : badge("good", "Covered");
}

/** @param {Cover[]} covers */
const people = (covers) => number(new Set(covers.map(({ subscriber }) => subscriber)).size);

export function Coverage() {
  return loaded(useLoad(loadCoverage, [], 3000), (services) =>
    services.length
      ? services.map(({ name, covers }) =>
          card(
            name,
            span("muted", `${people(covers.filter(isCovered))} of ${people(covers)} covered`),
            grid(`Coverage of ${name}`, covers, [
              ["State", coverBadge],
              ["Who", (each) => subscriberOf(each.subscriber)],
              ["Terms", (each) => brief(each.params)],
              ["Last heard", (each) => each.state && since(each.lastHeard)],
              ["Last acknowledged", (each) => each.state && since(each.lastAcknowledged)],
              ["Waiting", (each) => each.state && number(each.backlog ?? 0), "number"],
            ]),
          ),
        )
      : div(
          "card",
          empty(
            "subject",
            "Nobody is covered",
            "Those who subscribe to a service, or are granted one, are listed here.",
          ),
        ),
  );
}
