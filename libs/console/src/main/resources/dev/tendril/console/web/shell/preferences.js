import { field } from "../shared/controls.js";
import { chosenZone, localZone, zone } from "../shared/format.js";
import { div, option, select } from "../shared/html.js";
import { stored } from "../shared/stored.js";

const theme = stored("theme", "system");

export function applyTheme() {
  document.documentElement.dataset.theme = theme.get();
  dispatchEvent(new Event("theme"));
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", applyTheme);

export function Preferences() {
  const zones = [...new Set([zone, localZone, "UTC", ...Intl.supportedValuesOf("timeZone")])];
  return div(
    "preferences",
    field(
      "Times are in",
      select(
        {
          value: zone,
          onChange: (event) => {
            chosenZone.set(event.currentTarget.value);
            location.reload();
          },
        },
        zones.map((name) => option({ value: name }, name)),
      ),
    ),
    field(
      "Theme",
      select(
        {
          value: theme.get(),
          onChange: (event) => {
            theme.set(event.currentTarget.value);
            applyTheme();
          },
        },
        ["System", "Light", "Dark"].map((name) => option({ value: name.toLowerCase() }, name)),
      ),
    ),
  );
}
