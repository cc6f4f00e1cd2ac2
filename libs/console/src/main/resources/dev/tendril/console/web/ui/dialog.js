// Modal dialogs. The browser's own keeps the focus inside, and gives it back on closing.
import { h, render } from "preact";
import { refusal, submits, useAction } from "../shared/controls.js";
import { button, dialog, footer, form, h2, header, p } from "../shared/html.js";
import { icon } from "../shared/icon.js";

/** @import { ComponentChildren, FunctionComponent } from "preact" */

/**
 * @template {object} P
 * @param {string} title
 * @param {FunctionComponent<P & {close: () => void}>} content
 * @param {P} props
 */
export function open(title, content, props) {
  const holder = document.createElement("div");
  const close = () => holder.querySelector("dialog")?.close();
  function onClose() {
    removeEventListener("hashchange", close);
    render(null, holder);
    holder.remove();
  }
  document.body.append(holder);
  render(
    dialog(
      { "aria-label": title, onClose },
      header(
        "heading",
        h2("", title),
        button({ class: "quiet", "aria-label": "Close", onClick: close }, icon("close")),
      ),
      h(content, { ...props, close }),
    ),
    holder,
  );
  holder.querySelector("dialog")?.showModal();
  /** @type {HTMLElement | null} */ (holder.querySelector("input, select, textarea"))?.focus();
  addEventListener("hashchange", close);
}

/**
 * A dialog's form, which closes once `submit` has succeeded, and otherwise says why it has not.
 * @param {{verb: string, danger?: boolean, submit: () => Promise<unknown>, close: () => void, children?: ComponentChildren}} props
 */
export function Form({ verb, danger, submit, close, children }) {
  const action = useAction();
  return form(
    { class: "stack", onSubmit: submits(() => action.run(() => submit().then(close))) },
    children,
    refusal(action.problem),
    footer(
      "row",
      button({ type: "button", onClick: close }, "Cancel"),
      button({ class: danger ? "primary danger" : "primary", disabled: action.busy }, verb),
    ),
  );
}

/**
 * Asks before something that cannot be taken back.
 * @param {string} verb
 * @param {string} consequence
 * @param {() => Promise<unknown>} submit
 */
export function confirm(verb, consequence, submit) {
  open(`${verb}?`, ({ close }) => h(Form, { verb, danger: true, submit, close }, p("", consequence)), {});
}
