import { button, details, div, li, p, span, summary, ul } from "../shared/html.js";
import { hub, isAdmin } from "../shell/session.js";
import { loaded, useLoad } from "../ui/load.js";
import { card, facts } from "../ui/parts.js";

/** @import { Service, Type } from "../shared/api-types.js" */

/** Lists the subject types and saved queries to start a query from. @param {{onQuery: (query: string) => void, onService: (name: string) => void}} props */
export function Catalog({ onQuery, onService }) {
  const types = useLoad(() => /** @type {Promise<Type[]>} */ (hub.list("/v1/types")), []);
  const services = useLoad(() => /** @type {Promise<Service[]>} */ (hub.list("/v1/services")), [], 5000);

  /** @param {Type} type */
  const typeEntry = ({ name, inherited, properties, seen }) =>
    details(
      "",
      summary("", name),
      facts({ ...inherited, ...properties, ...seen }),
      button({ class: "small", onClick: () => onQuery(`SELECT * FROM "${name}" LIMIT 100`) }, `Query ${name}`),
    );
  /** @param {Service} service */
  const serviceEntry = (service) =>
    li(
      "",
      button(
        { class: "entry", title: service.description, onClick: () => onService(service.name) },
        span("grow", service.name),
      ),
    );

  return div(
    "stack catalog",
    card(
      "Types",
      null,
      loaded(types, (all) => (all.length ? div("", all.map(typeEntry)) : p("muted", "None yet."))),
    ),
    isAdmin() &&
      card(
        "Services",
        null,
        loaded(services, (all) => (all.length ? ul("", all.map(serviceEntry)) : p("muted", "None yet."))),
      ),
  );
}
