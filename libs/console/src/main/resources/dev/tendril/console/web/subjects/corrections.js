import { h } from "preact";
import { url } from "../shared/client.js";
import { badge } from "../shared/controls.js";
import { show } from "../shared/format.js";
import { div, p } from "../shared/html.js";
import { hub } from "../shell/session.js";
import { Form } from "../ui/dialog.js";
import { typedValue, useFields } from "../ui/inputs.js";
import { loaded, useLoad } from "../ui/load.js";
import { when } from "../ui/parts.js";
import { grid } from "../ui/table.js";

/** @import { Reading } from "../shared/shapes.js" */

/** @param {unknown} value */
const textOf = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** @param {{path: string, reading: Reading, done: () => void, close: () => void}} props */
export function Correction({ path, reading, done, close }) {
  const before = Object.entries(reading.values);
  const fields = useFields(Object.fromEntries(before.map(([name, value]) => [name, textOf(value)])));
  async function submit() {
    const changed = before
      .map(([name, old]) => ({ name, old, text: fields.values[name] ?? "" }))
      .filter(({ old, text }) => text !== textOf(old));
    // Text stays text, however much it looks like a number.
    const corrected = changed
      .filter(({ text }) => text)
      .map(({ name, old, text }) => [name, typeof old === "string" ? text : typedValue(text)]);
    if (corrected.length) await hub.call("PATCH", path, { values: Object.fromEntries(corrected) });
    for (const { name } of changed.filter(({ text }) => !text)) await hub.delete(path + url`?item=${name}`);
    done();
  }
  return h(
    Form,
    { verb: "Save", submit, close },
    p(
      "muted",
      "The reading of ",
      when(reading.time),
      ". Empty an item to erase it. The old values stay in its history.",
    ),
    div(
      "fields",
      before.map(([name]) => fields.text(name, name)),
    ),
  );
}

/** @param {{path: string}} props */
export function ItemHistory({ path }) {
  /** @type {() => Promise<{item: string, value: unknown, updateTime: string, erased: boolean}[]>} */
  const load = () => hub.list(`${path}/history`);
  return loaded(useLoad(load, []), (rows) =>
    grid("History", rows, [
      ["Item", (row) => row.item],
      ["Value", (row) => show(row.value)],
      ["Changed", (row) => when(row.updateTime)],
      ["State", (row) => (row.erased ? badge("off", "Earlier") : badge("good", "Present"))],
    ]),
  );
}
