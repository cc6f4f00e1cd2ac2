import { h } from "preact";
import { useState } from "preact/hooks";
import { subscribe } from "../alerts/subscribe.js";
import { url } from "../shared/client.js";
import { errorNotice, firstClick, submits, useAction } from "../shared/controls.js";
import { button, div, form, span } from "../shared/html.js";
import { icon } from "../shared/icon.js";
import { stored } from "../shared/stored.js";
import { go } from "../shell/route.js";
import { hub, isAdmin } from "../shell/session.js";
import { perform } from "../ui/actions.js";
import { open } from "../ui/dialog.js";
import { editor, tokens } from "../ui/editor.js";
import { editable, typedValues, useFields } from "../ui/inputs.js";
import { empty } from "../ui/parts.js";
import { Catalog } from "./catalog.js";
import { useDraft } from "./draft.js";
import { Plan } from "./plan.js";
import { Results } from "./results.js";
import { SaveService } from "./save-service.js";
import { parametersOf } from "./service-definition.js";

/** @import { Result, Service } from "../shared/api-types.js" */
/** @import { Origin } from "./save-service.js" */
/** @import { Params } from "../shell/route.js" */

/** The service (saved query) that the editor's text was loaded from, or last saved as. */
const origin = stored("draft.service", /** @type {Origin | null} */ (null));

/** @param {{params: Params}} props */
export function DplWorkbench({ params }) {
  const [query, setQuery] = useDraft("dpl", params.query);
  const [answer, setAnswer] = useState(
    /** @type {{result: Result, millis: number, request: object} | undefined} */ (undefined),
  );
  const values = useFields(/** @type {Record<string, string>} */ ({}));
  const whose = useFields({ self: "" });
  const action = useAction();

  const words = tokens(query);
  const names = parametersOf(query);
  const given = Object.fromEntries(
    names.map((name) => [name, Object.hasOwn(values.values, name) ? String(values.values[name]) : ""]),
  );
  const needsSelf = isAdmin() && words.some((word) => /^(self$|my_)/i.test(word));
  const request = { query, params: typedValues(given), self: (needsSelf && whose.values.self.trim()) || undefined };
  const idle = !action.busy && query.trim() !== "";

  /** @param {string} text */
  function edit(text) {
    setQuery(text);
    action.reset();
  }
  /** @param {string} text @param {Service} [from] */
  function pick(text, from) {
    edit(text);
    origin.set(from ? { name: from.name, version: from.version } : null);
    values.set(
      Object.fromEntries(Object.entries(from?.params ?? {}).map(([name, param]) => [name, editable(param.default)])),
    );
  }
  /** Reloads the service, since the list may be older than the last save. @param {string} name */
  async function pickService(name) {
    const service = await hub.get(url`/v1/services/${name}`);
    pick(service.query, service);
  }
  async function ask() {
    setAnswer(undefined);
    const began = performance.now();
    setAnswer({ result: await hub.post("/v1/queries", request), millis: performance.now() - began, request });
  }
  async function subscribeToDraft() {
    await subscribe(request);
    go("alerts");
    return "Subscribed. Its alerts arrive here.";
  }
  const run = () => idle && action.run(ask);

  return div(
    "aside",
    div(
      "stack",
      form(
        { class: "card stack", onSubmit: submits(run) },
        editor({
          name: "Query",
          text: query,
          problem: action.problem,
          placeholder: "SELECT id, location FROM Worker",
          onInput: edit,
          onRun: run,
        }),
        errorNotice(action.problem),
        (needsSelf || names.length > 0) &&
          div(
            "fields",
            needsSelf && whose.text("self", "Self", { placeholder: "Type/id" }),
            names.map((name) => values.text(name, `:${name}`)),
          ),
        div(
          "row",
          button({ class: "primary", "aria-disabled": !idle }, icon("play"), "Run"),
          span("grow muted shortcut", "Ctrl+Enter"),
          isAdmin() &&
            button(
              {
                type: "button",
                disabled: !idle,
                onClick: () =>
                  open("Save as a service", SaveService, { query, given, origin: origin.get(), onSaved: origin.set }),
              },
              "Save as a service",
            ),
          button(
            {
              type: "button",
              disabled: !idle,
              onClick: firstClick(() => action.run(() => perform(false, subscribeToDraft))),
            },
            icon("bell"),
            "Subscribe",
          ),
        ),
      ),
      answer
        ? h(Results, { ...answer, plan: h(Plan, { request: answer.request }) })
        : div(
            "card",
            empty(
              "query",
              action.busy ? "Running…" : "No result yet",
              "Write a query, or start from a type or a service.",
            ),
          ),
    ),
    h(Catalog, { onQuery: pick, onService: (name) => action.run(() => pickService(name)) }),
  );
}
