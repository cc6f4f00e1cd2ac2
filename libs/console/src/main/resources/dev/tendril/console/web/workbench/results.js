// Shows a query's result as a table, a map or a chart, as its columns allow.
import { h } from "preact";
import { useMemo, useState } from "preact/hooks";
import { labelOf } from "../map/scene.js";
import { MapView } from "../map/view.js";
import { count, isPoint, isTime, show } from "../shared/format.js";
import { button, div, header, p, section, span } from "../shared/html.js";
import { icon } from "../shared/icon.js";
import { Chart } from "../ui/chart.js";
import { open } from "../ui/dialog.js";
import { SERIES } from "../ui/palette.js";
import { empty, facts, segments } from "../ui/parts.js";
import { grid, itemColumns } from "../ui/table.js";
import { DownloadResult } from "./download-result.js";

/** @import { ComponentChildren } from "preact" */
/** @import { Result, Values } from "../shared/api-types.js" */
/** @import { Series } from "../ui/chart.js" */

const MOST_BARS = 40;

/** The columns whose first value passes a test. @param {Result} result @param {(value: unknown) => boolean} test */
const columnsOf = ({ columns, rows }, test) =>
  columns.filter((name) => test(rows.find((row) => row[name] != null)?.[name]));

/** @param {unknown} value */
const isNumber = (value) => typeof value === "number";

/** @param {unknown} value */
const isName = (value) => typeof value === "string" && !isTime(value);

/** @param {{result: Result, millis: number, request?: object, plan: ComponentChildren}} props */
export function Results({ result, millis, request, plan }) {
  const [view, setView] = useState("Table");
  const { columns, rows } = result;
  /** @type {Record<string, ComponentChildren>} */
  const views = {
    Table: rows.length
      ? grid(
          "Result",
          rows,
          itemColumns(rows, (row) => row, columns),
        )
      : empty("off", "No rows", "The query ran, and nothing matches."),
    Map: h(ResultMap, { result }),
    Chart: h(ResultChart, { result }),
    Plan: plan,
  };
  return section(
    { class: "card stack", "aria-label": "Result" },
    header(
      "heading",
      segments("Show the result as", Object.keys(views), view, setView),
      span({ class: "muted", role: "status" }, `${count(rows.length, "row")} in ${Math.round(millis)} ms`),
      request &&
        button(
          { onClick: () => open("Download the result", DownloadResult, { request }) },
          icon("download"),
          "Download",
        ),
    ),
    views[view],
  );
}

/** @param {{result: Result}} props */
function ResultMap({ result }) {
  const [chosen, setChosen] = useState(/** @type {string | undefined} */ (undefined));
  const dots = useMemo(() => {
    const [name = ""] = columnsOf(result, isName);
    return columnsOf(result, isPoint).flatMap((column, style) =>
      result.rows.flatMap((row, index) => {
        const at = row[column];
        const label = labelOf(show(row[name]), row);
        return isPoint(at) ? [{ key: `${index} ${column}`, label, at, style, stale: row.stale === true }] : [];
      }),
    );
  }, [result]);
  const focus = useMemo(() => dots.map((dot) => dot.at), [dots]);
  if (!dots.length) return empty("map", "Nothing to map", "Select a column of points, such as location.");
  const row = chosen && result.rows[Number.parseInt(chosen, 10)];
  return h(
    MapView,
    { scene: { dots, chosen }, focus, onPick: setChosen },
    row && div("pop-up card", div("values", facts(row))),
  );
}

/**
 * A series for each value of the first text column or, if it has only one, for each number column.
 * @param {Result} result
 * @param {string} time
 * @returns {Series[]}
 */
function seriesOf(result, time) {
  const numbers = columnsOf(result, isNumber);
  const [name = ""] = columnsOf(result, isName);
  /** @param {Values[]} rows @param {string} column @returns {[number, number][]} */
  const points = (rows, column) =>
    rows.flatMap(({ [time]: at, [column]: value }) =>
      isTime(at) && typeof value === "number" ? [[Date.parse(at), value]] : [],
    );
  const groups = [...Map.groupBy(result.rows, (row) => show(row[name]))];
  return groups.length > 1
    ? groups.map(([group, rows]) => ({ name: `${numbers[0]} of ${group}`, points: points(rows, numbers[0] ?? "") }))
    : numbers.map((column) => ({ name: column, points: points(result.rows, column) }));
}

/** @param {{result: Result}} props */
function ResultChart({ result }) {
  const [time] = columnsOf(result, isTime);
  const [value] = columnsOf(result, isNumber);
  const all = useMemo(() => (time ? seriesOf(result, time) : []), [result, time]);
  const series = useMemo(() => all.slice(0, SERIES), [all]);
  if (!value) return empty("pulse", "Nothing to chart", "Select a column of numbers, with a time or a name.");
  if (all.some(({ points }) => points.length > 1)) {
    return [
      h(Chart, { series, height: 340 }),
      all.length > SERIES && p("muted", `The first ${SERIES} of ${all.length} lines.`),
    ];
  }
  const [name = time ?? ""] = columnsOf(result, isName);
  const rows = result.rows.slice(0, MOST_BARS);
  const longest = Math.max(...rows.map((row) => Math.abs(Number(row[value])) || 0)) || 1;
  return [
    div(
      "bars",
      rows.map((row) => [
        span("", show(row[name]) || "–"),
        div(
          "",
          div({
            class: Number(row[value]) < 0 ? "bar negative" : "bar",
            style: { width: `${(100 * Math.abs(Number(row[value]))) / longest}%` },
          }),
        ),
        span("", show(row[value])),
      ]),
    ),
    p(
      "muted",
      `${value}${name && ` by ${name}`}${rows.length < result.rows.length ? `, for the first ${MOST_BARS} rows` : ""}`,
    ),
  ];
}
