import { h } from "preact";
import { url } from "../shared/client.js";
import { notice } from "../shared/controls.js";
import { zone } from "../shared/format.js";
import { a, button, div, p } from "../shared/html.js";
import { icon } from "../shared/icon.js";
import { go, to } from "../shell/route.js";
import { hub, isAdmin } from "../shell/session.js";
import { actionButton, Form } from "../ui/actions.js";
import { open } from "../ui/dialog.js";
import { useFields } from "../ui/inputs.js";
import { loaded, useLoad } from "../ui/load.js";
import { card, empty, page, tabs } from "../ui/parts.js";
import { Tree } from "./tree.js";

/** @import { Hierarchy } from "../shared/api-types.js" */
/** @import { Params } from "../shell/route.js" */

/** @param {{params: Params}} props */
export function HierarchiesPage({ params }) {
  const hierarchies = useLoad(() => /** @type {Promise<Hierarchy[]>} */ (hub.list("/v1/hierarchies")), []);
  /** @param {string} name */
  const deleteButton = (name) =>
    actionButton(
      {
        class: "danger",
        ask: {
          verb: "Delete the hierarchy",
          consequence: "XPath queries on it will fail. Its subjects stay.",
        },
        async run() {
          await hub.delete(url`/v1/hierarchies/${name}`);
          hierarchies.reload();
          return `Deleted ${name}.`;
        },
      },
      "Delete",
    );
  return page(
    {
      title: "Hierarchies",
      about: `Trees over current state. Each subtree has one instance as its owner. Times are in ${zone}.`,
      actions:
        isAdmin() &&
        button(
          { onClick: () => open("New hierarchy", HierarchyForm, { done: hierarchies.reload }) },
          icon("plus"),
          "New hierarchy",
        ),
    },
    loaded(hierarchies, (all) => {
      const hierarchy = all.find(({ name }) => name === params.name) ?? all[0];
      if (!hierarchy) {
        return div(
          "card",
          empty(
            "tree",
            "No hierarchies yet",
            "One sorts the subjects of a type by their items: city, block, parking space.",
          ),
        );
      }
      const { name, type, levels, suspended } = hierarchy;
      return [
        all.length > 1 &&
          tabs(
            all.map((each) => [each.name, to("hierarchies", { name: each.name })]),
            name,
          ),
        card(
          name,
          [
            a(
              {
                class: "button",
                href: to("workbench", { language: "xpath", hierarchy: name, query: `count(//${levels.at(-1)})` }),
              },
              icon("query"),
              "Query",
            ),
            isAdmin() && deleteButton(name),
          ],
          p("muted", `${type}, by ${levels.join(" › ")}`),
          suspended && notice("unknown", suspended),
          h(Tree, { key: name, hierarchy }),
        ),
      ];
    }),
  );
}

/** @param {{done: () => void, close: () => void}} props */
function HierarchyForm({ done, close }) {
  const fields = useFields({ name: "", type: "", levels: "" });
  async function ask() {
    /** @type {Hierarchy | undefined} */
    const old = (await hub.list("/v1/hierarchies")).find(({ name }) => name === fields.values.name.trim());
    return (
      old && {
        verb: "Replace the hierarchy",
        consequence: `${old.name} exists, and sorts ${old.type} by ${old.levels.join(" › ")}. Its queries may no longer match.`,
      }
    );
  }
  async function submit() {
    const { name, type, levels } = fields.values;
    await hub.put(url`/v1/hierarchies/${name.trim()}`, {
      type: type.trim(),
      levels: levels.split(",").map((level) => level.trim()),
    });
    done();
    go("hierarchies", { name: name.trim() });
    return `Saved ${name.trim()}.`;
  }
  return h(
    Form,
    { verb: "Save", ask, submit, close },
    div(
      "fields",
      fields.text("name", "Name", { required: true, placeholder: "parking" }),
      fields.text("type", "Type", { required: true, placeholder: "ParkingSpace" }),
    ),
    fields.text("levels", "Levels", {
      required: true,
      placeholder: "city, block, parkingSpace",
      hint: "Items from the top down, and last a name for the subjects.",
    }),
  );
}
