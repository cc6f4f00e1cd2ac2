import { h } from "preact";
import { url } from "../shared/client.js";
import { badge, refusal, useAction } from "../shared/controls.js";
import { number, stamp, zone } from "../shared/format.js";
import { button, div, p } from "../shared/html.js";
import { hub } from "../shell/session.js";
import { Form, open } from "../ui/dialog.js";
import { useFields } from "../ui/inputs.js";
import { loaded, useLoad } from "../ui/load.js";
import { card, when } from "../ui/parts.js";
import { grid } from "../ui/table.js";

/** @typedef {{id: string, criteria: {from?: string, to?: string, within?: object, outside?: object}, readings: number, undone?: string}} Erasure */

/** The instant at which the clocks of the stated zone show this. @param {string} local */
function instantOf(local) {
  const wall = Date.parse(`${local}Z`);
  /** @param {number} time */
  const offsetAt = (time) => Date.parse(`${stamp(time).replace(" ", "T")}Z`) - time;
  return new Date(wall - offsetAt(wall - offsetAt(wall))).toISOString();
}

/** @param {{path: string, reload: () => void}} props */
export function Erasures({ path, reload }) {
  const erasures = useLoad(() => /** @type {Promise<Erasure[]>} */ (hub.list(`${path}/erasures`)), []);
  const action = useAction();
  function done() {
    erasures.reload();
    reload();
  }
  /** @param {Erasure} erasure */
  const undo = ({ id }) => action.run(() => hub.delete(path + url`/erasures/${id}`).then(done));
  return card(
    "Erased periods",
    button({ onClick: () => open("Erase a period", ErasePeriod, { path, done }) }, "Erase a period"),
    refusal(action.problem),
    loaded(erasures, (all) =>
      all.length
        ? grid("Erased periods", all, [
            ["From", (each) => when(each.criteria.from)],
            ["To", (each) => when(each.criteria.to)],
            ["Where", ({ criteria }) => (criteria.within || criteria.outside ? "By an area" : "Anywhere")],
            ["Readings", (each) => number(each.readings), "number"],
            [
              "",
              (each) =>
                each.undone ? badge("off", "Undone") : button({ class: "small", onClick: () => undo(each) }, "Undo"),
              "actions",
            ],
          ])
        : p("muted", "None. What is erased leaves every query, view and alert, and can be brought back."),
    ),
  );
}

/** @param {{path: string, done: () => void, close: () => void}} props */
function ErasePeriod({ path, done, close }) {
  const fields = useFields({ from: "", to: "" });
  const submit = () =>
    hub.post(`${path}/erasures`, { from: instantOf(fields.values.from), to: instantOf(fields.values.to) }).then(done);
  const hint = zone;
  return h(
    Form,
    { verb: "Erase", danger: true, submit, close },
    div(
      "fields",
      fields.text("from", "From", { type: "datetime-local", required: true, hint }),
      fields.text("to", "Until", { type: "datetime-local", required: true, hint }),
    ),
  );
}
