// The map's tile server. Until an admin sets one, the Content Security Policy forbids all other hosts.
import { h } from "preact";
import { errorNotice, toggle, useAction } from "../shared/controls.js";
import { button, div, p } from "../shared/html.js";
import { hub } from "../shell/session.js";
import { Form, perform } from "../ui/actions.js";
import { open } from "../ui/dialog.js";
import { useFields } from "../ui/inputs.js";
import { useLoad } from "../ui/load.js";

/** @import { TileServer } from "../shared/api-types.js" */

/** @type {TileServer} */
const OPEN_STREET_MAP = {
  url: "https://tile.openstreetmap.org/{z}/{x}/{y}.png",
  attribution: "© OpenStreetMap contributors",
};

/** Tile settings, cached until a reload, like the page's security policy. @type {{tiles?: TileServer} | undefined} */
let settings;

async function loadSettings() {
  settings ??= await hub.get("/v1/map");
  return settings;
}

export const useTileServer = () => (useLoad(loadSettings, []).data ?? settings)?.tiles ?? undefined;

/** @param {TileServer | null} tiles */
async function save(tiles) {
  await hub.put("/v1/map", { tiles });
  location.reload();
  return null;
}

export function TileSwitch() {
  const tiles = useTileServer();
  const action = useAction();
  const forgetting = tiles &&
    tiles.url !== OPEN_STREET_MAP.url && {
      verb: "Turn off",
      consequence: `The hub forgets the address ${tiles.url}, for every user.`,
    };
  return div(
    "tiles",
    toggle(
      "Street map",
      Boolean(tiles),
      (on) => action.run(() => perform(forgetting, () => save(on ? OPEN_STREET_MAP : null))),
      action.busy || !settings,
    ),
    p(
      "muted",
      `${(tiles ?? OPEN_STREET_MAP).url.split("/")[2]} ${tiles ? "sees" : "would see"} which areas are viewed. `,
      button({ class: "link", onClick: () => open("Tile server", TileServerForm, { tiles }) }, "Use another server"),
    ),
    errorNotice(action.problem),
  );
}

/** @param {{tiles?: TileServer, close: () => void}} props */
function TileServerForm({ tiles, close }) {
  const fields = useFields({ url: tiles?.url ?? "", attribution: tiles?.attribution ?? "" });
  return h(
    Form,
    { verb: "Turn on", close, submit: () => save(fields.values) },
    fields.text("url", "Address", { required: true, placeholder: "https://tiles.example.com/{z}/{x}/{y}.png" }),
    fields.text("attribution", "Attribution", { required: true }),
  );
}
