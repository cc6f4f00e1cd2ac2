import { h } from "preact";
import { Problem, url } from "../shared/client.js";
import { div } from "../shared/html.js";
import { hub } from "../shell/session.js";
import { Form } from "../ui/dialog.js";
import { filled, useFields } from "../ui/inputs.js";

/** @import { Source } from "../shared/shapes.js" */

/** @param {number | undefined} seconds */
const period = (seconds) => (!seconds ? "" : seconds % 86_400 ? `${seconds} seconds` : `${seconds / 86_400} days`);

/** @param {{source?: Source, done: () => void, close: () => void}} props */
export function SourceSettings({ source, done, close }) {
  const fields = useFields({
    name: source?.name ?? "",
    type: source?.type ?? "",
    zone: source?.zone ?? "",
    shards: String(source?.shards ?? 1),
    retention: period(source?.retention),
    archive: source?.archive ?? "all",
  });
  async function submit() {
    const { name = "", shards, ...rest } = filled(fields.values);
    if (!source && (await hub.list("/v1/sources")).some((other) => other.name === name)) {
      throw new Problem(409, { detail: "A source of that name exists. Open it to change its settings." });
    }
    // A PUT replaces the whole definition, so what this form does not show goes back as it came.
    const others = Object.entries(source ?? {}).filter(([field]) => field !== "algorithm" && !(field in fields.values));
    await hub.put(url`/v1/sources/${name}`, { ...Object.fromEntries(others), ...rest, shards: Number(shards) });
    done();
  }
  return h(
    Form,
    { verb: "Save", submit, close },
    div(
      "fields",
      fields.text("name", "Name", { required: true, disabled: Boolean(source), placeholder: "phones" }),
      fields.text("type", "Type of its subjects", { required: true, placeholder: "Worker" }),
    ),
    div(
      "fields",
      fields.text("zone", "Zone", { placeholder: "Europe/London", hint: "For times that have none." }),
      fields.text("retention", "Keep readings for", {
        placeholder: "90 days",
        hint: "Empty for ever. Older ones are deleted.",
      }),
      fields.text("shards", "Shards", {
        type: "number",
        min: 1,
        max: 32,
        required: true,
        hint: "For several filters to share.",
      }),
    ),
    fields.choice("archive", "Agents send", [
      ["all", "Every reading"],
      ["matches", "Only what some standing query wants"],
    ]),
  );
}
