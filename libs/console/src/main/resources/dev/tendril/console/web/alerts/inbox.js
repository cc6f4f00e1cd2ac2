import { useRef } from "preact/hooks";
import { url } from "../shared/client.js";
import { notice } from "../shared/controls.js";
import { count, number } from "../shared/format.js";
import { a, p } from "../shared/html.js";
import { to } from "../shell/route.js";
import { hub, session } from "../shell/session.js";
import { actionButton } from "../ui/actions.js";
import { loaded, useLoad } from "../ui/load.js";
import { card, empty, when } from "../ui/parts.js";
import { grid } from "../ui/table.js";
import { about, kindBadge, subscriberOf, watched } from "./badges.js";

/** @import { Notification, Subscription } from "../shared/api-types.js" */
/** @typedef {Notification & {of: Subscription}} Waiting */
/** @typedef {Map<string, {version: string, items: Notification[]}>} Inboxes */

const MOST_INBOXES = 40;
const MOST_OF_EACH = 500;

/**
 * A browser allows six connections to a host, too few for a stream for each subscription. So this
 * polls the list of subscriptions, and reloads only the inboxes whose counts have changed.
 * @param {Inboxes} known
 */
async function loadInboxes(known) {
  /** @type {Subscription[]} */
  const subscriptions = await hub.list("/v1/subscriptions");
  /** @param {Subscription} of @returns {Promise<Waiting[]>} */
  async function read(of) {
    // An acknowledgement plus an arrival leaves the counts equal, so cached inboxes also expire after 5 s.
    const version = [of.backlog, of.removed, Math.floor(Date.now() / 5000)].join();
    const last = known.get(of.id);
    const path = url`/v1/subscriptions/${of.id}/notifications?limit=${MOST_OF_EACH}`;
    const inbox = last?.version === version ? last : { version, items: (await hub.get(path)).items };
    known.set(of.id, inbox);
    return inbox.items.map((/** @type {Notification} */ notification) => ({ ...notification, of }));
  }
  const busy = subscriptions.filter(({ backlog }) => backlog > 0).sort((x, y) => y.created.localeCompare(x.created));
  const waiting = (await Promise.all(busy.slice(0, MOST_INBOXES).map(read))).flat().reverse();
  return { subscriptions, waiting: waiting.sort((x, y) => Date.parse(y.time) - Date.parse(x.time)) };
}

export function Inbox() {
  const known = useRef(/** @type {Inboxes} */ (new Map()));
  const inboxes = useLoad(() => loadInboxes(known.current), [], 1000);

  /** @param {Waiting[]} some */
  function acknowledging(some) {
    async function run() {
      for (const [id, notifications] of Map.groupBy(some, (each) => each.of.id)) {
        await hub.post(url`/v1/subscriptions/${id}/acks`, { ids: notifications.map((each) => each.id) });
        known.current.delete(id);
      }
      inboxes.reload();
      return `Acknowledged ${count(some.length, "notification")}.`;
    }
    const me = session.get();
    const mine = [`key:${me?.id}`, me?.subject];
    const ask = some.some((each) => !mine.includes(each.of.subscriber)) && {
      verb: "Acknowledge for the subscriber",
      consequence: "It leaves their inbox, and the record names you. A warning that stands still sounds on their page.",
    };
    return { ask, run };
  }

  const all = inboxes.data?.waiting ?? [];
  return card(
    "Waiting to be acknowledged",
    all.length > 1 && actionButton(acknowledging(all), `Acknowledge all ${number(all.length)}`),
    loaded(inboxes, ({ subscriptions, waiting }) => {
      const backlog = subscriptions.reduce((sum, each) => sum + each.backlog, 0);
      const unwatched = subscriptions.filter(
        ({ state, stalled }) => state !== "ended" && (stalled || state !== "active"),
      );
      const workbench = a({ class: "button", href: to("workbench") }, "Open the workbench");
      return [
        unwatched.length > 0 &&
          notice(
            "unknown",
            `Not being watched now: ${count(unwatched.length, "subscription")}. Silence there means nothing.`,
          ),
        backlog > waiting.length + MOST_INBOXES &&
          p("muted", `${number(backlog)} are waiting. More show as these are acknowledged.`),
        waiting.length > 0
          ? grid(
              "Inbox",
              waiting,
              [
                ["State", kindBadge],
                ["About", about, "wide"],
                ["Time", (each) => when(each.time)],
                ["For", (each) => subscriberOf(each.of.subscriber)],
                ["From", (each) => watched(each.of)],
                ["", (each) => actionButton({ class: "small", ...acknowledging([each]) }, "Acknowledge"), "actions"],
              ],
              { key: (each) => each.id },
            )
          : subscriptions.length
            ? empty("bell", "Nothing is waiting", "New notifications appear here as they come.")
            : empty(
                "bell",
                "Nobody has subscribed",
                "Write a query and subscribe to it. Its alerts arrive here.",
                workbench,
              ),
      ];
    }),
  );
}
