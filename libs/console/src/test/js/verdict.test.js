import assert from "node:assert/strict";
import { test } from "node:test";

globalThis.localStorage = { getItem: () => null };
const { blankLedger, enter } = await import("../../main/resources/dev/tendril/console/web/worker/ledger.js");
const { verdictOf } = await import("../../main/resources/dev/tendril/console/web/worker/verdict.js");

const row = { metres: 20 };
const near = (kind, second, crane = "a", more = {}) => ({
  id: [kind, second, crane].join(),
  kind,
  time: new Date(1000 * second).toISOString(),
  subjects: ["Worker/me", `Crane/${crane}`],
  row,
  ...more,
});
const left = (second, crane) => near("exit", second, crane, { reason: "left" });
const silent = { id: "silent", kind: "unknown", subjects: ["Worker/me"], row: null };
const heard = { id: "heard", kind: "exit", reason: "fresh", subjects: ["Worker/me"], row: null };

function word(notifications, { contact = "", position = "" } = {}) {
  const ledger = notifications.reduce((before, next) => enter(before, [next]), blankLedger("s"));
  return verdictOf({ on: [{ ledger, doubt: contact }], source: "phones", position: { doubt: position } }).word;
}

for (const [story, expected, notifications, doubts] of [
  ["nothing has happened", "Clear", []],
  ["she comes near", "Warning", [near("enter", 1)]],
  ["she leaves again", "Clear", [near("enter", 1), left(2)]],
  ["she leaves one of two cranes", "Warning", [near("enter", 1), near("enter", 1, "b"), left(2, "b")]],
  ["only an update is left of a warning", "Warning", [near("update", 1)]],
  ["an old warning is offered again", "Clear", [near("enter", 1), left(2), near("enter", 1)]],
  ["another partition's old all-clear comes late", "Warning", [near("enter", 5), left(2)]],
  ["the crane falls silent", "Unknown", [near("enter", 1), near("unknown", 2)]],
  ["her phone falls silent", "Unknown", [silent]],
  ["it is heard again", "Clear", [silent, heard]],
  ["it is heard again under a crane, and she leaves", "Clear", [silent, near("enter", 1), left(2)]],
  ["contact is lost", "Unknown", [], { contact: "lost" }],
  ["her position is lost", "Unknown", [], { position: "lost" }],
  ["contact is lost under a crane", "Warning", [near("enter", 1)], { contact: "lost" }],
]) {
  test(`${expected} when ${story}`, () => assert.equal(word(notifications, doubts), expected));
}
