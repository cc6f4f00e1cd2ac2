import { h } from "preact";
import { useState } from "preact/hooks";
import { Problem } from "../shared/client.js";
import { field, refusal, useAction } from "../shared/controls.js";
import { number, show } from "../shared/format.js";
import { button, p, span, textarea } from "../shared/html.js";
import { hub } from "../shell/session.js";
import { confirm, Form, open } from "../ui/dialog.js";
import { filled, typedValue, useFields } from "../ui/inputs.js";
import { loaded, useLoad } from "../ui/load.js";
import { card, empty, when } from "../ui/parts.js";
import { grid } from "../ui/table.js";

/** @import { Page, Values } from "../shared/shapes.js" */
/**
 * @typedef {{id: number, received: string, line: number, message: string, subject?: string, text?: string,
 *   reading?: {time?: unknown, values?: Values}}} Held
 */

const MOST = 500;

/** @param {{path: string}} props */
export function Quarantine({ path }) {
  const held = useLoad(() => /** @type {Promise<Page<Held>>} */ (hub.pages(path, MOST)), [], 3000);
  const action = useAction();
  /** @param {string} what @param {string} target */
  const remove = (what, target) =>
    confirm("Delete", `${what} will be gone for good.`, () => hub.delete(target).then(held.reload));
  /** @param {Held} each */
  const actions = (each) => [
    button(
      {
        class: "small",
        onClick: () => open("Mend a reading", Mend, { path: `${path}/${each.id}`, held: each, done: held.reload }),
      },
      "Mend",
    ),
    button({ class: "small danger", onClick: () => remove("This reading", `${path}/${each.id}`) }, "Delete"),
  ];
  return card(
    "Quarantine",
    Boolean(held.data?.items.length) && [
      button({ onClick: () => action.run(() => hub.post(`${path}/replays`, {}).then(held.reload)) }, "Send all again"),
      button({ class: "danger", onClick: () => remove("Every rejected reading of this source", path) }, "Delete all"),
    ],
    refusal(action.problem),
    loaded(held, ({ items, next }) => [
      next && p("muted", `These are the oldest ${number(MOST)}.`),
      items.length
        ? grid(
            "Rejected readings",
            items,
            [
              ["Why", (each) => each.message, "wide"],
              ["Received", (each) => when(each.received)],
              ["Line", (each) => each.line, "number"],
              ["Reading", (each) => span("item", each.text ?? show(each.reading))],
              ["", actions, "actions"],
            ],
            { key: (each) => String(each.id), size: 20 },
          )
        : empty("good", "Nothing was rejected", "A reading that cannot be stored waits here, with the reason."),
    ]),
  );
}

/** @param {{path: string, held: Held, done: () => void, close: () => void}} props */
function Mend({ path, held, done, close }) {
  const before = held.reading?.values ?? {};
  const fields = useFields({ subject: held.subject ?? "", time: String(held.reading?.time ?? "") });
  const [text, setText] = useState(JSON.stringify(before, null, 2));
  async function submit() {
    const values = typedValue(text);
    if (typeof values !== "object") throw new Problem(400, { detail: "The values are not a JSON object." });
    const removed = Object.fromEntries(Object.keys(before).map((name) => [name, null]));
    await hub.post(`${path}/replays`, { ...filled(fields.values), values: { ...removed, ...values } });
    done();
  }
  return h(
    Form,
    { verb: "Send again", submit, close },
    p("muted", held.message),
    fields.text("subject", "Subject"),
    fields.text("time", "Time", { placeholder: "2026-05-01T08:00:00Z" }),
    field(
      "Values",
      textarea({ rows: 8, spellcheck: false, value: text, onInput: (event) => setText(event.currentTarget.value) }),
    ),
  );
}
