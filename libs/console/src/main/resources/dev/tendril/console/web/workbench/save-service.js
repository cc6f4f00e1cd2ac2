import { h } from "preact";
import { url } from "../shared/client.js";
import { notice } from "../shared/controls.js";
import { div, fieldset, legend } from "../shared/html.js";
import { hub } from "../shell/session.js";
import { Form } from "../ui/dialog.js";
import { editable, typedValue, typedValues, useFields } from "../ui/inputs.js";
import { useLoad } from "../ui/load.js";

/** @import { Service } from "../shared/shapes.js" */

const TYPES = ["number", "distance", "duration", "time", "text", "boolean", "point", "polygon", "zone"];
const BOUNDED = TYPES.slice(0, 4);

/** @param {string} text */
function guessType(text) {
  const kind = typeof typedValue(text);
  if (kind === "number" || kind === "boolean") return kind;
  if (/polygon/i.test(text)) return "polygon";
  if (kind === "object") return "point";
  if (/^\d{4}-\d\d-\d\d/.test(text)) return "time";
  if (/^[\d.]+\s*(ms|s|sec\w*|min\w*|h|hours?|d|days?|weeks?)$/i.test(text)) return "duration";
  return /^[\d.]+\s*[a-z]+$/i.test(text) ? "distance" : "text";
}

/** @param {{query: string, given: Record<string, string>, service?: Service, close: () => void}} props */
export function SaveService({ query, given, service, close }) {
  const names = Object.keys(given);
  const about = useFields({ name: service?.name ?? "", description: service?.description ?? "" });
  const params = useFields(
    Object.fromEntries(
      Object.entries(given).flatMap(([name, text]) => {
        const old = service?.params[name];
        return [
          [`${name}.type`, old?.type ?? guessType(text)],
          [`${name}.default`, old ? editable(old.default) : text],
          [`${name}.min`, editable(old?.min)],
          [`${name}.max`, editable(old?.max)],
        ];
      }),
    ),
  );
  const existing = useLoad(() => /** @type {Promise<Service[]>} */ (hub.list("/v1/services")), []).data;
  /** @param {string} name */
  const isBounded = (name) => BOUNDED.includes(params.values[`${name}.type`] ?? "");

  /** @param {string} name */
  function definitionOf(name) {
    const parts = isBounded(name) ? ["type", "default", "min", "max"] : ["type", "default"];
    const texts = Object.fromEntries(parts.map((part) => [part, params.values[`${name}.${part}`] ?? ""]));
    return [name, { ...typedValues(texts), description: service?.params[name]?.description }];
  }
  const submit = () =>
    hub.put(url`/v1/services/${about.values.name.trim()}`, {
      description: about.values.description || undefined,
      params: Object.fromEntries(names.map(definitionOf)),
      query,
    });

  return h(
    Form,
    { verb: "Save", submit, close },
    about.text("name", "Name", { required: true, placeholder: "crane-warning" }),
    about.text("description", "Description", { hint: "Workers see this on their phones." }),
    names.map((name) =>
      fieldset(
        "",
        legend("", `:${name}`),
        div(
          "fields narrow grow",
          params.choice(`${name}.type`, "Type", TYPES),
          params.text(`${name}.default`, "Default"),
          params.text(`${name}.min`, "Least", { disabled: !isBounded(name) }),
          params.text(`${name}.max`, "Most", { disabled: !isBounded(name) }),
        ),
      ),
    ),
    existing?.some(({ name }) => name === about.values.name.trim()) &&
      notice("unknown", "This service exists. Saving makes a new version, and moves its subscribers to it."),
  );
}
