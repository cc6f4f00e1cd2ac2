import { h } from "preact";
import { useMemo } from "preact/hooks";
import { locationOf, ringsOf } from "../map/scene.js";
import { url } from "../shared/client.js";
import { badge } from "../shared/controls.js";
import { count, isPolygon, number, show, stamp, zone } from "../shared/format.js";
import { a, button, div, span } from "../shared/html.js";
import { icon } from "../shared/icon.js";
import { go, to } from "../shell/route.js";
import { hub, isAdmin } from "../shell/session.js";
import { actionButton } from "../ui/actions.js";
import { Chart } from "../ui/chart.js";
import { open } from "../ui/dialog.js";
import { loaded, useLoad } from "../ui/load.js";
import { card, empty, page, since, stats, when } from "../ui/parts.js";
import { grid, itemColumns, itemNames } from "../ui/table.js";
import { Correction, ItemHistory } from "./corrections.js";
import { Erasures, loadErased } from "./erasures.js";
import { Export } from "./export.js";
import { outOfServiceBadge, serviceButton } from "./out-of-service.js";

/** @import { Problem } from "../shared/client.js" */
/** @import { Reading, Subject } from "../shared/api-types.js" */

const MOST = 2000;
const MOST_CHARTS = 12;

/**
 * The newest readings, newest first.
 * @param {string} type
 * @param {string} id
 * @returns {Promise<Reading[]>}
 */
async function loadReadings(type, id) {
  return (await hub.pages(url`/v1/subjects/${type}/${id}/readings?order=newest`, MOST)).items.slice(0, MOST);
}

/**
 * A subject whose readings are all erased has no current state.
 * @param {string} path
 * @returns {Promise<Subject | null>}
 */
const loadState = (path) =>
  hub.get(`${path}/state`).catch((/** @type {Problem} */ problem) => {
    if (problem.status === 404) return null;
    throw problem;
  });

/** A polygon's own text would fill the card. @param {unknown} value */
function summaryOf(value) {
  if (!isPolygon(value)) return show(value);
  const corners = new Set(ringsOf(value).flat().map(show));
  return span({ title: show(value) }, `A polygon of ${count(corners.size, "corner")}`);
}

/** @param {{type: string, id: string}} props */
export function SubjectPage({ type, id }) {
  const path = url`/v1/subjects/${type}/${id}`;
  const subject = useLoad(() => loadState(path), [], 3000);
  const readings = useLoad(() => loadReadings(type, id), []);
  const erased = useLoad(async () => (isAdmin() ? loadErased(path) : { rows: [], cut: false }), []);
  function reload() {
    erased.reload();
    subject.reload();
    readings.reload();
  }
  const purgeButton = actionButton(
    {
      class: "danger",
      ask: {
        verb: "Purge for good",
        consequence: `All that is known of ${type}/${id} is deleted, and its keys and subscriptions end. There is no undo.`,
      },
      async run() {
        await hub.delete(`${path}?purge=true`);
        go("subjects", { type });
        return `${type}/${id} is being purged.`;
      },
    },
    "Purge",
  );

  const now = subject.data;
  return page(
    {
      title: id,
      parent: [type, to("subjects", { type })],
      about: [
        now && ["Heard ", since(now.time), ". "],
        `Times are in ${zone}. `,
        now && (outOfServiceBadge(now) || (now.stale && badge("off", "Stale"))),
      ],
      actions: [
        now &&
          locationOf(now.values) &&
          a({ class: "button", href: to("map", { type: now.type, id }) }, icon("map"), "Show on the map"),
        button({ onClick: () => open(`Export ${id}`, Export, { path, name: id }) }, icon("download"), "Export"),
        isAdmin() && now && serviceButton(now, path, subject.reload),
        isAdmin() && purgeButton,
      ],
    },
    card(
      "Now",
      null,
      loaded(subject, (state) =>
        state
          ? div("now", stats(Object.entries(state.values).map(([name, value]) => [name, summaryOf(value)])))
          : empty("subject", "Nothing is known", "It has no readings, or all have been erased."),
      ),
    ),
    readings.data && h(Charts, { readings: readings.data }),
    card(
      "Readings",
      [
        readings.data &&
          span(
            "muted",
            readings.data.length < MOST ? count(readings.data.length, "reading") : `The newest ${number(MOST)}`,
          ),
        button({ onClick: reload }, "Refresh"),
      ],
      loaded(readings, (all) => h(Readings, { path, readings: all, reload })),
    ),
    isAdmin() && h(Erasures, { path, erased, reload }),
  );
}

/** @param {{readings: Reading[]}} props */
function Charts({ readings }) {
  const charts = useMemo(() => {
    /** @param {string} name @returns {[number, number][]} */
    const points = (name) =>
      readings.flatMap(({ time, values: { [name]: value } }) =>
        typeof value === "number" ? [[Date.parse(time), value]] : [],
      );
    return itemNames(readings.map(({ values }) => values))
      .map((name) => ({ name, points: points(name) }))
      .filter((series) => series.points.some(([, value]) => value !== series.points[0]?.[1]))
      .slice(0, MOST_CHARTS)
      .map((series) => [series]);
  }, [readings]);
  return (
    charts.length > 0 &&
    div(
      "columns",
      charts.map((series) => card(series[0]?.name ?? "", null, h(Chart, { series, height: 180 }))),
    )
  );
}

/** @param {{path: string, readings: Reading[], reload: () => void}} props */
function Readings({ path, readings, reload }) {
  /** @param {Reading} reading */
  const pathOf = (reading) => path + url`/readings/${reading.id}`;
  /** @param {Reading} reading */
  const erasing = (reading) => ({
    ask: {
      verb: "Erase the reading",
      consequence: `The reading of ${stamp(reading.time)} leaves every query, view and alert. It can be brought back under Erased.`,
    },
    async run() {
      await hub.delete(pathOf(reading));
      reload();
      return `Erased the reading of ${stamp(reading.time)}.`;
    },
  });
  /** @param {Reading} reading */
  const actions = (reading) => [
    button(
      {
        class: "small",
        onClick: () => open("Correct a reading", Correction, { path: pathOf(reading), reading, done: reload }),
      },
      "Correct",
    ),
    button(
      { class: "small", onClick: () => open("History of a reading", ItemHistory, { path: pathOf(reading) }) },
      "History",
    ),
    actionButton({ class: "small danger", ...erasing(reading) }, "Erase"),
  ];
  return readings.length
    ? grid(
        "Readings",
        readings,
        [
          ["Time", (each) => when(each.time)],
          ...itemColumns(readings, (each) => each.values).slice(0, 30),
          ["Source", (each) => each.source],
          isAdmin() && ["", actions, "actions"],
        ],
        { key: (each) => each.id, size: 20 },
      )
    : empty("clock", "No readings", "There are none, or all have been erased.");
}
