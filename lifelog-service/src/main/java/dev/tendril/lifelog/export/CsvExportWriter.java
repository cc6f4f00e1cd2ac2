package dev.tendril.lifelog.export;

import dev.tendril.api.ApiException;
import dev.tendril.lifelog.subjects.StoredReading;
import dev.tendril.model.ExportColumnNames;
import dev.tendril.model.ItemLimits;
import dev.tendril.model.ItemValues;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.NameRules;
import dev.tendril.model.Point;
import dev.tendril.model.PositionNameMatcher;
import dev.tendril.readings.decoding.InvalidGpsFixFilter;
import dev.tendril.web.SafeCsvWriter;
import dev.tendril.web.SafeCsvWriter.QuotedValue;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes CSV: subject, time, lat and lon if there is a location, then a column for each item. */
final class CsvExportWriter implements ExportWriter {
  private final SafeCsvWriter sheet;

  /** The position of each item's cell, by the item's name in lower case. */
  private final Map<String, Integer> columns = new HashMap<>();

  private final int width;
  private final boolean located;

  CsvExportWriter(OutputStream out, List<String> names) {
    this.sheet = new SafeCsvWriter(out);
    // Add lat and lon even if empty, or an upload of this file would take "latitude" as a position.
    this.located = names.stream().anyMatch(PositionNameMatcher::isAny);
    List<String> header =
        new ArrayList<>(
            located ? List.of("subject", "time", "lat", "lon") : List.of("subject", "time"));
    for (String name : names) {
      if (!name.equalsIgnoreCase(ItemValues.LOCATION)) {
        columns.put(NameRules.fold(name), header.size());
        header.add(ExportColumnNames.of(name));
      }
    }
    width = header.size();
    if (width > ItemLimits.COLUMNS) {
      throw new ApiException(
          422,
          "A CSV file has at most %d columns, and this one needs %d. Use format=ndjson."
              .formatted(ItemLimits.COLUMNS, width));
    }
    sheet.row(header);
  }

  @Override
  public void write(String subject, StoredReading reading) {
    List<@Nullable Object> row = new ArrayList<>(width);
    // Quote an id like 3.67E+08, or an upload of this file would take it for a rounded number.
    row.add(subject.indexOf('+') > 0 ? new QuotedValue(subject) : subject);
    row.add(reading.time());
    if (located) {
      addLocation(reading.values(), row);
    }
    row.addAll(Collections.nCopies(width - row.size(), null));
    for (Map.Entry<String, Object> item : reading.values().map().entrySet()) {
      Integer column = columns.get(NameRules.fold(item.getKey()));
      if (column != null) {
        row.set(column, SafeCsvWriter.keepingText(item.getValue()));
      }
    }
    sheet.row(row);
  }

  /**
   * Adds the lat and lon cells. An upload alters a position at 0,0 or marked invalid unless its
   * latitude is quoted. A location that is not a point goes in the lat cell as JSON.
   */
  private static void addLocation(ItemValues values, List<@Nullable Object> row) {
    Object location = values.get(ItemValues.LOCATION);
    if (location instanceof Point point) {
      row.add(InvalidGpsFixFilter.wouldAlter(values) ? new QuotedValue(point.lat()) : point.lat());
      row.add(point.lon());
    } else {
      row.add(location == null ? null : JsonMappers.TEXT.writeValueAsString(location));
      row.add(null);
    }
  }

  @Override
  public void finish() throws IOException {
    sheet.finish();
  }
}
