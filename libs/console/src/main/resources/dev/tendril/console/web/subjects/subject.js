import { h } from "preact";
import { useMemo, useState } from "preact/hooks";
import { locationOf } from "../map/scene.js";
import { search, url } from "../shared/client.js";
import { badge, refusal, useAction } from "../shared/controls.js";
import { count, number, show, zone } from "../shared/format.js";
import { a, button, div, span } from "../shared/html.js";
import { icon } from "../shared/icon.js";
import { go, to } from "../shell/route.js";
import { hub, isAdmin } from "../shell/session.js";
import { Chart } from "../ui/chart.js";
import { confirm, open } from "../ui/dialog.js";
import { loaded, useLoad } from "../ui/load.js";
import { card, empty, page, since, stats, when } from "../ui/parts.js";
import { grid, itemColumns, itemNames } from "../ui/table.js";
import { Correction, ItemHistory } from "./corrections.js";
import { Erasures } from "./erasures.js";
import { Export } from "./export.js";

/** @import { Reading, Subject } from "../shared/shapes.js" */

const MOST = 2000;
const MOST_CHARTS = 12;

/**
 * The newest readings, newest first. The list runs from the oldest, so a query finds where to start.
 * @param {string} type
 * @param {string} id
 * @returns {Promise<Reading[]>}
 */
async function loadReadings(type, id) {
  const query = `SELECT time FROM HISTORY("${type.replaceAll('"', "")}") WHERE id = :id ORDER BY time DESC LIMIT 1 OFFSET ${MOST - 1}`;
  const [first] = (await hub.post("/v1/queries", { query, params: { id } })).rows;
  return (
    await hub.pages(url`/v1/subjects/${type}/${id}/readings` + search({ from: first?.time }), 2 * MOST)
  ).items.reverse();
}

/** @param {{type: string, id: string}} props */
export function SubjectPage({ type, id }) {
  const path = url`/v1/subjects/${type}/${id}`;
  const subject = useLoad(() => /** @type {Promise<Subject>} */ (hub.get(path)), [], 3000);
  const readings = useLoad(() => loadReadings(type, id), []);
  function reload() {
    subject.reload();
    readings.reload();
  }
  const purge = () =>
    confirm(
      "Purge for good",
      `All that is known of ${type}/${id} is deleted, and its keys and subscriptions end. There is no undo.`,
      async () => {
        await hub.delete(`${path}?purge=true`);
        go("subjects", { type });
      },
    );

  const now = subject.data;
  return page(
    {
      title: id,
      parent: [type, to("subjects", { type })],
      about: [now && ["Heard ", since(now.time), ". "], `Times are in ${zone}. `, now?.stale && badge("off", "Stale")],
      actions: [
        now &&
          locationOf(now.values) &&
          a({ class: "button", href: to("map", { type: now.type, id }) }, icon("map"), "Show on the map"),
        button({ onClick: () => open(`Export ${id}`, Export, { path, name: id }) }, icon("download"), "Export"),
        isAdmin() && button({ class: "danger", onClick: purge }, "Purge"),
      ],
    },
    card(
      "Now",
      null,
      loaded(subject, ({ values }) =>
        div("now", stats(Object.entries(values).map(([name, value]) => [name, show(value)]))),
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
    isAdmin() && h(Erasures, { path, reload }),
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
  const [erased, setErased] = useState(/** @type {Reading | undefined} */ (undefined));
  const action = useAction();
  /** @param {Reading} reading */
  const pathOf = (reading) => path + url`/readings/${reading.id}`;
  /** @param {Reading} reading */
  async function erase(reading) {
    await hub.delete(pathOf(reading));
    setErased(reading);
    reload();
  }
  /** @param {Reading} reading */
  async function restore(reading) {
    await hub.post(`${pathOf(reading)}/restore`);
    setErased(undefined);
    reload();
  }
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
    button({ class: "small danger", onClick: () => action.run(() => erase(reading)) }, "Erase"),
  ];
  return [
    refusal(action.problem),
    erased &&
      div(
        { class: "notice off", role: "status" },
        div("", "Erased the reading of ", when(erased.time), "."),
        button({ class: "small", onClick: () => action.run(() => restore(erased)) }, "Undo"),
      ),
    readings.length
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
      : empty("clock", "No readings", "There are none, or all have been erased."),
  ];
}
