// What one subscription has said so far. An acknowledged warning leaves the inbox while the danger
// stands, so the page must remember it, across reloads too.

/** @import { Notification, Values } from "../shared/shapes.js" */

/**
 * @typedef {object} Standing
 * @property {"enter" | "unknown"} kind
 * @property {string[]} subjects
 * @property {string} time
 * @property {Values | null} [row]
 */

/**
 * @typedef {object} Ledger
 * @property {string} subscription one that this page made, and so has read from its start
 * @property {Values} [params] those that it was made with
 * @property {Record<string, Standing>} standing by its subjects
 * @property {string[]} seen the latest ids, since a notification may be offered twice
 * @property {Notification[]} unheeded the warnings that she has yet to acknowledge
 */

const MOST_SEEN = 2000;

/** @param {string} subscription @returns {Ledger} */
export const blankLedger = (subscription) => ({ subscription, standing: {}, seen: [], unheeded: [] });

/** @param {Ledger} ledger @param {Notification[]} notifications @returns {Ledger} */
export function enter(ledger, notifications) {
  const news = notifications.filter(({ id }) => !ledger.seen.includes(id));
  const standing = { ...ledger.standing };
  for (const notification of news) apply(standing, notification);
  return {
    ...ledger,
    standing,
    seen: ledger.seen.concat(news.map(({ id }) => id)).slice(-MOST_SEEN),
    unheeded: ledger.unheeded.concat(news.filter(({ kind }) => kind === "enter")),
  };
}

/** @param {Record<string, Standing>} standing @param {Notification} notification */
function apply(standing, { kind, reason, subjects, time, row }) {
  const key = row || kind === "exit" ? JSON.stringify(subjects) : "self";
  const before = standing[key];
  if (kind === "enter" || kind === "update") {
    standing[key] = { kind: "enter", subjects, time, row };
    // An enter is also what ends the silence of her own phone.
    if (kind === "enter") delete standing.self;
  } else if (kind === "unknown") {
    standing[key] = { kind, subjects, time, row };
  } else if (kind === "exit" && reason === "fresh") {
    delete standing.self;
  } else if (kind === "exit" && before) {
    // Two partitions may each report on one row. The all-clear of one must not end the other's later warning.
    if (reason !== "left" || before.kind !== "enter" || Date.parse(time) >= Date.parse(before.time))
      delete standing[key];
  }
}
