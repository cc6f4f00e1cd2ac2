import { h } from "preact";
import { useState } from "preact/hooks";
import { loadInstances } from "../health/components.js";
import { url } from "../shared/client.js";
import { badge, notice } from "../shared/controls.js";
import { brief } from "../shared/format.js";
import { a, button, div, li, p, span, ul } from "../shared/html.js";
import { icon } from "../shared/icon.js";
import { to } from "../shell/route.js";
import { hub, isAdmin } from "../shell/session.js";
import { Form } from "../ui/actions.js";
import { open } from "../ui/dialog.js";
import { useFields } from "../ui/inputs.js";
import { loaded, useLoad } from "../ui/load.js";

/** @import { ComponentChildren } from "preact" */
/** @import { Hierarchy, TreeAnswer, TreeNode } from "../shared/api-types.js" */
/** @typedef {{ids: string[], name: string, instance: string, movingTo?: string, chosenBy: keyof typeof CHOICES}} Owner */
/** @typedef {{hierarchy: Hierarchy, owners: Owner[], reload: () => void}} Context */

const MOST_CHILDREN = 200;

const CHOICES = {
  default: "",
  admin: ", pinned by an admin",
  load: ", chosen by the hub for load",
  size: ", chosen by the hub for size",
};

/** @param {{hierarchy: Hierarchy}} props */
export function Tree({ hierarchy }) {
  /** @type {() => Promise<Owner[]>} */
  const load = async () => (isAdmin() ? hub.list(url`/v1/hierarchies/${hierarchy.name}/owners`) : []);
  const owners = useLoad(load, [], 3000);
  const context = { hierarchy, owners: owners.data ?? [], reload: owners.reload };
  return div("tree", h(Branch, { context, ids: [], path: "", opened: true }));
}

/** @param {string} instance */
const shortName = (instance) => instance.slice(0, 8);

/**
 * @param {{context: Context, ids: string[], path: string, opened: boolean}} props
 * @returns {ComponentChildren}
 */
function Branch({ context, ids, path, opened }) {
  const [isOpen, setOpen] = useState(opened);
  const owner = context.owners.find((each) => JSON.stringify(each.ids) === JSON.stringify(ids));
  const name = ids.length ? ids.at(-1) || "(none)" : context.hierarchy.name;
  return [
    div(
      "node",
      button(
        { class: "quiet", "aria-expanded": isOpen, onClick: () => setOpen(!isOpen) },
        icon("next"),
        span("", name),
      ),
      span("grow muted", context.hierarchy.levels[ids.length - 1]),
      owner?.movingTo && badge("unknown", `Moving to ${shortName(owner.movingTo)}`),
      owner &&
        span({ class: "owner", title: owner.name }, `Owner ${shortName(owner.instance)}${CHOICES[owner.chosenBy]}`),
      isAdmin() &&
        button(
          {
            class: "small move",
            "aria-label": `Move ${name}`,
            onClick: () => open(`Move ${name}`, MoveForm, { context, ids, owner }),
          },
          "Move",
        ),
    ),
    isOpen && h(Children, { context, ids, path }),
  ];
}

/**
 * @param {{context: Context, ids: string[], path: string}} props
 * @returns {ComponentChildren}
 */
function Children({ context, ids, path }) {
  const { name, levels } = context.hierarchy;
  const leaves = ids.length === levels.length - 1;
  /** @type {() => Promise<TreeAnswer>} */
  const load = () =>
    hub.post(url`/v1/hierarchies/${name}/queries`, { xpath: `${path}/*[position() <= ${MOST_CHILDREN + 1}]` });
  /** @param {TreeNode} node */
  function leaf({ id, type, stale, values }) {
    const own = Object.entries(values).filter(
      ([item]) => !levels.some((level) => level.toLowerCase() === item.toLowerCase()),
    );
    return div(
      "node leaf",
      a({ href: to("subjects", { type, id }) }, id),
      stale && badge("off", "Stale"),
      span("grow muted", brief(Object.fromEntries(own))),
    );
  }
  return div(
    "children",
    loaded(useLoad(load, [path], leaves ? 3000 : 0), ({ nodes = [], complete }) => [
      !complete && notice("unknown", "An owner did not answer, so this is only a part."),
      !nodes.length && p("muted", "No subjects yet."),
      ul(
        "",
        nodes
          .slice(0, MOST_CHILDREN)
          .map((node) =>
            li(
              { key: node.path },
              leaves
                ? leaf(node)
                : h(Branch, { context, ids: [...ids, node.id], path: node.path, opened: nodes.length === 1 }),
            ),
          ),
      ),
      nodes.length > MOST_CHILDREN && p("muted", `These are the first ${MOST_CHILDREN}. XPath finds the others.`),
    ]),
  );
}

/** @param {{context: Context, ids: string[], owner?: Owner, close: () => void}} props */
function MoveForm({ context, ids, owner, close }) {
  const instances = useLoad(() => loadInstances(hub), []);
  const fields = useFields({ instance: owner?.instance ?? "" });
  const path = url`/v1/hierarchies/${context.hierarchy.name}/owners`;
  async function submit() {
    const { instance } = fields.values;
    if (instance) await hub.put(path, { ids, instance });
    else if (owner) await hub.delete(`${path}?${ids.map((id) => url`id=${id}`).join("&")}`);
    context.reload();
    if (instance) return `The subtree goes to ${shortName(instance)}.`;
    return ids.length ? "The subtree goes to the owner of its parent." : "The hub now chooses the owners.";
  }
  /** @type {[string, string][]} */
  const parent = [["", ids.length ? "The owner of its parent" : "Let the hub choose"]];
  return loaded(instances, (all) =>
    h(
      Form,
      { verb: "Move", submit, close },
      fields.choice(
        "instance",
        "Owner",
        [...parent, ...all.filter(({ service }) => service === "query").map(({ id }) => id)],
        "The old owner answers until the new one has loaded the subtree.",
      ),
    ),
  );
}
