import { h } from "preact";
import { Form } from "../ui/actions.js";
import { download } from "../ui/download.js";
import { useFields } from "../ui/inputs.js";

/** @param {{request: object, close: () => void}} props */
export function DownloadResult({ request, close }) {
  const fields = useFields({ format: "csv" });
  const { format } = fields.values;
  return h(
    Form,
    { verb: "Download", close, submit: () => download(`/v1/queries?format=${format}`, `result.${format}`, request) },
    fields.choice(
      "format",
      "Format",
      [
        ["csv", "CSV, for a spreadsheet"],
        ["geojson", "GeoJSON, for a GIS"],
        ["parquet", "Parquet, for analysis tools"],
      ],
      "The query runs again. Times are in UTC.",
    ),
  );
}
