import { useState } from "preact/hooks";
import { search } from "../shared/client.js";
import { notice, submits } from "../shared/controls.js";
import { number } from "../shared/format.js";
import { button, div, form, span } from "../shared/html.js";
import { icon } from "../shared/icon.js";
import { hub } from "../shell/session.js";
import { actionButton } from "../ui/actions.js";
import { download } from "../ui/download.js";
import { filled, useFields } from "../ui/inputs.js";
import { loaded, useLoad } from "../ui/load.js";
import { card, empty, when } from "../ui/parts.js";
import { grid } from "../ui/table.js";
import { about, kindBadge, subscriberOf } from "./badges.js";

/** @import { Notification } from "../shared/api-types.js" */
/**
 * @typedef {Notification & {subscriber: string, service?: string, node: string, deliveredAt?: string,
 *   receivedAt?: string, acknowledgedAt?: string, acknowledgedBy?: string, removal?: string}} Entry
 */

const MOST = 5000;

/** @param {Entry} entry */
function receipt({ receivedAt, acknowledgedAt, removal, deliveredAt }) {
  if (receivedAt) return when(receivedAt);
  if (removal) return span("muted", `No: removed (${removal})`);
  return span("muted", acknowledgedAt ? "No receipt" : deliveredAt ? "Not yet; it was sent" : "Not yet");
}

/** @param {Entry} entry */
function acknowledgement({ acknowledgedAt, acknowledgedBy, kind, late }) {
  if (acknowledgedAt) return [when(acknowledgedAt), div("muted", `by ${acknowledgedBy}`)];
  return kind === "enter" && !late && span("muted", "Not yet");
}

export function NotificationRecord() {
  const fields = useFields({ hours: "24", kind: "", service: "", subject: "" });
  const [{ hours, ...filters }, setAsked] = useState(fields.values);
  /** @param {string} [format] */
  function path(format) {
    const from = hours && new Date(Date.now() - Number(hours) * 3_600_000).toISOString();
    return `/v1/notifications${search({ ...filled(filters), from, format })}`;
  }
  const record = useLoad(() => hub.pages(path(), MOST), [hours, filters], 10_000);

  return card(
    "Every notification, and what became of it",
    actionButton({ run: () => download(path("csv"), "notifications.csv") }, icon("download"), "Export CSV"),
    form(
      { class: "fields filters", onSubmit: submits(() => setAsked(fields.values)) },
      fields.choice("hours", "Period", [
        ["1", "Last hour"],
        ["24", "Last day"],
        ["168", "Last week"],
        ["", "All time"],
      ]),
      fields.choice("kind", "Kind", [
        ["", "Any"],
        ["enter", "Warning"],
        ["unknown", "Unknown"],
        ["exit", "Ended"],
        ["suspended", "Suspended"],
      ]),
      fields.text("service", "Service"),
      fields.text("subject", "Subject", { placeholder: "Type/id" }),
      button("", "Search"),
    ),
    loaded(record, ({ items, next }) => [
      next &&
        notice("unknown", `These are only the oldest ${number(MOST)} of the period. Narrow the search, or export it.`),
      items.length
        ? grid("Record", /** @type {Entry[]} */ (items.toReversed()), [
            ["State", kindBadge],
            ["About", about, "wide"],
            [
              "Time",
              (each) => [when(each.time), div({ class: "muted", title: each.node }, `at ${each.node.slice(0, 16)}`)],
            ],
            ["For", (each) => [subscriberOf(each.subscriber), div("muted", each.service)]],
            ["Reached a device", receipt],
            ["Acknowledged", acknowledgement],
          ])
        : empty(
            "clock",
            "Nothing on record",
            "No notification matches. Alerts from an old file bear that file's times.",
          ),
    ]),
  );
}
