import { h } from "preact";
import { useState } from "preact/hooks";
import { createOnce } from "../shared/create-once.js";
import { div, fieldset, input, label, legend, span } from "../shared/html.js";
import { hub, isAdmin, session } from "../shell/session.js";
import { Form } from "../ui/actions.js";
import { open } from "../ui/dialog.js";
import { filled, useFields } from "../ui/inputs.js";
import { loaded, useLoad } from "../ui/load.js";
import { HandOverKey, HandOverLink } from "./hand-over.js";

/** @import { Key } from "../shared/api-types.js" */
/** @typedef {"sources" | "types" | "services" | "frames"} Grant */

/** Each role's description, and the grants that apply to it. @type {Record<string, [string, Grant[]]>} */
const ROLES = {
  device: ["A phone or a sensor. It sends readings, and uses services.", ["sources", "services"]],
  partner: ["Another system, or someone who only looks. It reads types.", ["types", "services", "frames"]],
  agent: ["An agent of a site. It relays for that site's devices.", ["sources", "services"]],
  issuer: ["An app's back end. It makes device keys within its own grants.", ["sources", "types", "services"]],
  monitor: ["Prometheus, or another monitor. It reads metrics, and no data.", []],
  admin: ["May do everything.", []],
};

const TITLES = {
  sources: "May write to",
  types: "May read",
  services: "May use",
  frames: "May ask for camera frames of",
};

/** The names that the signed-in key may grant to a new key. @returns {Promise<Record<Grant, string[]>>} */
async function loadGrantable() {
  if (!isAdmin()) return hub.get("/v1/me");
  /** @param {string} path */
  const names = async (path) => (await hub.list(path)).map(({ name }) => name);
  const sources = await names("/v1/sources");
  return {
    sources,
    frames: sources,
    types: await names("/v1/types"),
    services: await names("/v1/services"),
  };
}

/** @param {{done: () => void, close: () => void}} props */
export function NewKey({ done, close }) {
  const grantable = useLoad(loadGrantable, []);
  const fields = useFields({ name: "", role: "device", subject: "", site: session.get()?.site ?? "", form: "key" });
  const [ticked, setTicked] = useState(
    /** @type {Record<Grant, string[]>} */ ({ sources: [], types: [], services: [], frames: [] }),
  );
  const { name, role, subject, site } = fields.values;
  const [about, grants = []] = ROLES[role] ?? [];
  const inField = role === "device" || role === "agent" || role === "issuer";
  const opensPage = role !== "agent" && role !== "monitor";

  async function submit() {
    const request = {
      ...filled({ name, role, subject: role === "device" ? subject : "", site: inField ? site : "" }),
      ...Object.fromEntries(grants.map((grant) => [grant, ticked[grant]])),
    };
    const linked = opensPage && fields.values.form === "link";
    /** @param {Key} key */
    const isLike = (key) => key.name === name.trim() && key.role === role;
    // If the response is lost, an unused sign-in link just expires, but a key must be deleted and made again.
    const made = linked
      ? await hub.post("/v1/sign-in-links", request)
      : await createOnce(hub, "/v1/keys", request, { isLike, replace: true });
    // Close before opening the next dialog, so that the focus later returns to the page's button.
    close();
    if (linked) open("The sign-in link", HandOverLink, { link: made });
    else open("The new key", HandOverKey, { made });
    done();
    return null;
  }

  /** @param {Grant} grant @param {string[]} names */
  const boxes = (grant, names) =>
    fieldset(
      "",
      legend("", TITLES[grant]),
      !names.length && span("muted", "There are none yet."),
      names.map((each) => {
        const checked = ticked[grant].includes(each);
        const onChange = () =>
          setTicked({
            ...ticked,
            [grant]: checked ? ticked[grant].filter((other) => other !== each) : [...ticked[grant], each],
          });
        return label("check", input({ type: "checkbox", checked, onChange }), each);
      }),
    );

  return h(
    Form,
    { verb: "Make", submit, close },
    fields.text("name", "Name", { required: true, placeholder: "Alice's phone" }),
    fields.choice("role", "Role", isAdmin() ? Object.keys(ROLES) : ["device"], about),
    inField &&
      div(
        "fields",
        role === "device" &&
          fields.text("subject", "Speaks for", { placeholder: "Worker/alice", hint: "A phone needs this." }),
        fields.text("site", "Site", {
          required: role === "agent",
          hint: "The key then works at that site's agents too.",
        }),
      ),
    loaded(grantable, (all) => grants.map((grant) => boxes(grant, all[grant]))),
    opensPage &&
      fields.choice("form", "Hand it over as", [
        ["key", "A key, with the settings for a tracking app"],
        ["link", `A one-time link to ${role === "device" ? "the worker's page" : "the console"}`],
      ]),
  );
}
