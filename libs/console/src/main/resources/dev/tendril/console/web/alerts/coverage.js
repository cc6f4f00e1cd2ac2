import { url } from "../shared/client.js";
import { badge } from "../shared/controls.js";
import { brief, number } from "../shared/format.js";
import { div, span } from "../shared/html.js";
import { shortTimeoutHub } from "../shell/session.js";
import { loaded, useLoad } from "../ui/load.js";
import { card, empty, since } from "../ui/parts.js";
import { grid } from "../ui/table.js";
import { reasonsOf, subscriberOf, verdictBadge } from "./badges.js";

/** @import { Service, Values, Verdict } from "../shared/api-types.js" */

/**
 * Whether an alert service covers one person. `subscription` is null if she may subscribe but has not.
 * @typedef {{subscriber: string, subscription: string | null, verdict: Verdict, hasKey: boolean, params: Values,
 *   lastHeard?: string, lastReceived?: string, lastAcknowledged?: string}} CoverageRow
 */

/** @type {Verdict} */
const NO_CONTACT = {
  state: "unknown",
  rows: [],
  reasons: [{ code: "no-contact", message: "No contact with the hub." }],
};

async function loadCoverage() {
  /** @type {Service[]} */
  const services = await shortTimeoutHub.list("/v1/services");
  /** @param {Service} service */
  async function of({ name }) {
    return {
      name,
      covers: /** @type {CoverageRow[]} */ (await shortTimeoutHub.list(url`/v1/services/${name}/coverage`)),
    };
  }
  return (await Promise.all(services.map(of))).filter(({ covers }) => covers.length);
}

/** @param {CoverageRow} cover */
const isCovered = ({ verdict, hasKey }) => hasKey && verdict.state !== "unknown";

/** Sort order: warnings, then people who are not covered, then the rest. @param {CoverageRow} cover */
const rank = (cover) => (cover.verdict.state === "warning" ? 0 : 1 + Number(isCovered(cover)));

/** @param {CoverageRow} a @param {CoverageRow} b */
const mostUrgentFirst = (a, b) => rank(a) - rank(b) || a.subscriber.localeCompare(b.subscriber);

/** @param {CoverageRow[]} covers */
const people = (covers) => number(new Set(covers.map(({ subscriber }) => subscriber)).size);

/** @param {CoverageRow} cover */
const why = ({ verdict, hasKey }) => [
  div("", reasonsOf(verdict)),
  !hasKey && div("", "No key of theirs is granted this service, so no warning can reach them."),
];

/** @param {string} name @param {CoverageRow[]} covers */
const serviceCard = (name, covers) =>
  card(
    name,
    span("muted", `${people(covers.filter(isCovered))} of ${people(covers)} covered`),
    grid(`Coverage of ${name}`, covers.toSorted(mostUrgentFirst), [
      ["Verdict", (each) => (each.subscription ? verdictBadge(each.verdict) : badge("off", "Not covered"))],
      ["Who", (each) => [subscriberOf(each.subscriber), div("muted", brief(each.params))]],
      ["Why", why, "wide"],
      ["Last heard", (each) => since(each.lastHeard)],
      ["Last receipt", (each) => each.subscription && since(each.lastReceived)],
      ["Last acknowledged", (each) => each.subscription && since(each.lastAcknowledged)],
    ]),
  );

export function Coverage() {
  const coverage = useLoad(loadCoverage, [], 2000);
  /** @param {CoverageRow} cover */
  const current = (cover) => (coverage.problem ? { ...cover, verdict: NO_CONTACT } : cover);
  return loaded(coverage, (services) =>
    services.length
      ? services.map(({ name, covers }) => serviceCard(name, covers.map(current)))
      : div(
          "card",
          empty(
            "subject",
            "Nobody is covered",
            "Those who subscribe to a service, or are granted one, are listed here.",
          ),
        ),
  );
}
