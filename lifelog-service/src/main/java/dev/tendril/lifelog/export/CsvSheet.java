package dev.tendril.lifelog.export;

import dev.tendril.lifelog.subjects.StoredReading;
import dev.tendril.model.Headings;
import dev.tendril.model.Items;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
import dev.tendril.web.Spreadsheet;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Columns subject and time, lat and lon if there is a location, then one for each other item. */
final class CsvSheet implements Sheet {
  private final Spreadsheet sheet;
  private final List<String> items;
  private final boolean located;
  private final boolean mixed;

  CsvSheet(OutputStream out, List<String> names, boolean mixed) {
    this.sheet = new Spreadsheet(out);
    this.items = names.stream().filter(name -> !name.equalsIgnoreCase(Items.LOCATION)).toList();
    this.located = items.size() < names.size();
    this.mixed = mixed;
    List<String> header =
        new ArrayList<>(
            located ? List.of("subject", "time", "lat", "lon") : List.of("subject", "time"));
    items.stream().map(Headings::of).forEach(header::add);
    sheet.row(header);
  }

  @Override
  public void write(SubjectId subject, StoredReading reading) {
    List<@Nullable Object> row = new ArrayList<>(items.size() + 4);
    row.add(Format.name(subject, mixed));
    row.add(reading.time());
    if (located) {
      // A location that is not a point stands whole under lat, rather than being lost.
      Object location = reading.values().get(Items.LOCATION);
      row.add(location instanceof Point point ? (Object) point.lat() : location);
      row.add(location instanceof Point point ? (Object) point.lon() : null);
    }
    items.forEach(item -> row.add(reading.values().get(item)));
    sheet.row(row);
  }

  @Override
  public void finish() throws IOException {
    sheet.finish();
  }
}
