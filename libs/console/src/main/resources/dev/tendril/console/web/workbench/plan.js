import { badge } from "../shared/controls.js";
import { details, div, h3, p, pre, summary } from "../shared/html.js";
import { hub } from "../shell/session.js";
import { loaded, useLoad } from "../ui/load.js";

/** @typedef {{plan: string, sql?: string, standing: {possible: boolean, reason?: string}, agents: string[]}} Explanation */

/** @param {{request: object}} props */
export function Plan({ request }) {
  const explanation = useLoad(
    () => /** @type {Promise<Explanation>} */ (hub.post("/v1/queries/explain", request)),
    [request],
  );
  return loaded(explanation, ({ plan, sql, standing, agents }) =>
    div(
      "stack plan",
      p(
        "row",
        standing.possible ? badge("good", "Can be subscribed to") : [badge("off", "One-off only"), standing.reason],
      ),
      div("", h3("", "On the hub"), pre("", plan)),
      div(
        "",
        h3("", "On agents"),
        agents.length ? pre("", agents.join("\n")) : p("muted", "Nothing: the hub does all the work."),
      ),
      sql && details("", summary("", "SQL"), pre("", sql)),
    ),
  );
}
