import { brief, clock } from "../shared/format.js";

/** @import { Tone } from "../shared/controls.js" */
/** @import { Shift } from "./shift.js" */
/** @typedef {{tone: Tone, word: string, lines: string[], unheeded: boolean}} Verdict */

/**
 * The one thing that the page tells her. "Clear" needs proof from every service that is on, and
 * from her position; whatever is missing makes it "Unknown". A warning outranks both.
 * @param {Shift} shift
 * @returns {Verdict}
 */
export function verdictOf(shift) {
  const { on } = shift;
  const standing = on.flatMap(({ ledger }) => Object.values(ledger?.standing ?? {}));
  const unheeded = on.flatMap(({ ledger }) => ledger?.unheeded ?? []);
  const dangers = standing.filter(({ kind }) => kind === "enter");
  const doubts = [
    ...on.map((watch) => watch.doubt),
    on.length && shift.source ? shift.position.doubt : "",
    ...standing
      .filter(({ kind }) => kind === "unknown")
      .map(({ row }) =>
        row ? `Last known nearby, and now silent: ${brief(row)}` : "Your position has not been heard lately.",
      ),
  ].filter(Boolean);

  const last = unheeded.at(-1);
  const missed = last ? [`You were warned at ${clock(last.time)}: ${brief(last.row)}`] : [];
  /** @param {Tone} tone @param {string} word @param {string[]} lines */
  const verdict = (tone, word, lines) => ({ tone, word, lines: [...new Set(lines)], unheeded: unheeded.length > 0 });

  if (dangers.length)
    return verdict("warning", "Warning", [...dangers.map(({ row }) => brief(row)), ...doubts.slice(0, 1)]);
  if (doubts.length)
    return verdict("unknown", "Unknown", ["Do not assume that you are safe.", ...doubts.slice(0, 3), ...missed]);
  if (on.length) return verdict("good", "Clear", ["No warning now.", ...missed]);
  if (!shift.me.offered) return verdict("unknown", "Unknown", [shift.problem?.message ?? "Connecting…"]);
  return verdict("off", "Off", ["You will not be warned."]);
}
