package dev.tendril.readings.formats.csv;

import static dev.tendril.readings.decoding.CoordinateAxis.LAT;
import static dev.tendril.readings.decoding.CoordinateAxis.LON;
import static java.util.stream.Collectors.joining;

import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemValues;
import dev.tendril.model.ValueKind;
import dev.tendril.readings.decoding.AmbiguousUploadException;
import dev.tendril.readings.decoding.DraftReading;
import dev.tendril.readings.decoding.ItemValueConverter;
import dev.tendril.readings.decoding.ReadingValidator;
import dev.tendril.readings.decoding.UnsupportedFormatErrors;
import dev.tendril.readings.decoding.UploadBodyReader;
import dev.tendril.readings.decoding.UploadTimeParser;
import dev.tendril.readings.decoding.UploadWarnings;
import dev.tendril.readings.formats.csv.CsvColumnMapping.ColumnRole;
import java.io.EOFException;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decodes one reading per row, after sampling the first rows to infer columns and notations. */
public final class CsvDecoder {
  /** Approximate heap size of the sampled rows, in bytes. */
  private static final int SAMPLE = 2 << 20;

  private record ItemColumn(int column, String name, @Nullable ValueKind declared) {}

  private final ReadingValidator validator;
  private final char separator;
  private final CsvColumnMapping columns;
  private final CsvPositionColumns position;
  private final List<ItemColumn> items = new ArrayList<>();
  private final boolean utc;

  /** Whether the file is Tendril's own export, with the quotes that mark its text cells intact. */
  private final boolean exported;

  private final CsvCoordinateConverter latHeading;
  private final CsvCoordinateConverter lonHeading;
  private final boolean longitudeFirst;
  private final CsvCellParser cells;
  private final CsvSubjectIdParser subjects;

  private CsvDecoder(
      ReadingValidator validator, char separator, CsvRow header, List<CsvRow> sample) {
    this.validator = validator;
    this.separator = separator;
    columns = new CsvColumnMapping(header, validator.options());
    new CsvTimeColumnFinder(columns, sample).find();
    position = new CsvPositionColumns(columns, sample);
    if (columns.of(ColumnRole.SUBJECT).isEmpty() && validator.defaultSubject() == null) {
      throw columns.missing("subject", "Name it with subjectColumn, or add subject=ID.");
    }
    if (columns.of(ColumnRole.TIME).isEmpty() && validator.options().get("time") == null) {
      throw columns.missing(
          "time", "Name it with timeColumn, or give all rows one time with time=TIME or time=now.");
    }
    utc = columns.timesAreUtc();
    exported = columns.startsLikeExport() && separator == ',' && !header.quoted().containsKey(0);
    String pair = columns.heading(ColumnRole.LOCATION);
    UploadWarnings warnings = validator.warnings();
    latHeading = new CsvCoordinateConverter(pair + columns.heading(ColumnRole.LAT), LAT, warnings);
    lonHeading = new CsvCoordinateConverter(pair + columns.heading(ColumnRole.LON), LON, warnings);
    longitudeFirst = CsvCoordinateConverter.putsLongitudeFirst(pair);
    boolean located =
        !columns.of(ColumnRole.LAT).isEmpty() || !columns.of(ColumnRole.LOCATION).isEmpty();
    for (Map.Entry<Integer, String> item : columns.items().entrySet()) {
      boolean clashes = located && item.getValue().equalsIgnoreCase(ItemValues.LOCATION);
      String name = clashes ? ItemValues.LOCATION_TEXT : item.getValue();
      items.add(new ItemColumn(item.getKey(), name, validator.declared(name)));
    }
    cells = new CsvCellParser(surveyNumbers(sample));
    surveyTimes(sample);
    List<Integer> ids = columns.of(ColumnRole.SUBJECT);
    List<CsvRow> surveyed = columns.startsLikeExport() || ids.size() != 1 ? List.of() : sample;
    subjects = new CsvSubjectIdParser(surveyed.stream().map(row -> row.cell(ids.get(0))).toList());
  }

  public static void decode(UploadBodyReader body, ReadingValidator validator) throws IOException {
    UnsupportedFormatErrors.refuseNmea(body.start());
    CsvLayout layout = CsvLayout.of(body.start(), validator.options());
    CsvRowReader rows = new CsvRowReader(body, layout.separator());
    CsvRow header = rows.next();
    while (header != null && header.line() < layout.headerLine()) {
      if (header.cells().stream().filter(CsvLayout::isValue).count() > 1) {
        validator.warnings().add("Rows above the header hold values, and were skipped as a title.");
      }
      header = rows.next();
    }
    if (header == null) {
      throw new BadInputException("The body is empty. Send a header, then one reading a row.");
    }
    List<CsvRow> sample = new ArrayList<>();
    EOFException cut = null;
    try {
      fill(sample, rows);
    } catch (EOFException e) {
      cut = e;
    }
    CsvDecoder decoder = new CsvDecoder(validator, layout.separator(), header, sample);
    sample.forEach(decoder::read);
    if (cut != null) {
      throw cut;
    }
    sample.clear();
    for (CsvRow row = rows.next(); row != null; row = rows.next()) {
      decoder.read(row);
    }
  }

  private static void fill(List<CsvRow> sample, CsvRowReader rows) throws IOException {
    long size = 0;
    for (CsvRow row; size < SAMPLE && (row = rows.next()) != null; ) {
      sample.add(row);
      size += row.cells().stream().mapToInt(cell -> 48 + cell.length()).sum();
      size += row.quoted().size() * 48L;
    }
  }

  private CsvNumberParser surveyNumbers(List<CsvRow> sample) {
    var numeric =
        items.stream()
            .filter(item -> item.declared() == null || item.declared() == ValueKind.NUMBER)
            .map(ItemColumn::column);
    var degrees = Stream.of(ColumnRole.LAT, ColumnRole.LON).flatMap(r -> columns.of(r).stream());
    String decimal = validator.options().choice("decimal", "point", "comma");
    return new CsvNumberParser(decimal, separator, sample, numeric.toList(), degrees.toList());
  }

  /** Infers the date order. If no sampled time is readable, fails the file and not each row. */
  private void surveyTimes(List<CsvRow> sample) {
    List<String> dates = new ArrayList<>();
    for (CsvRow row : sample) {
      dates.add(time(row));
      items.stream()
          .filter(item -> item.declared() == ValueKind.TIME)
          .forEach(item -> dates.add(row.cell(item.column())));
    }
    validator.times().inferDateOrder(dates);
    List<CsvRow> timed = sample.stream().filter(row -> !takesDefaultTime(row)).toList();
    if (!timed.isEmpty()
        && timed.stream().noneMatch(row -> validator.times().recognises(time(row)))) {
      throw new BadInputException(
          UploadTimeParser.unreadable(time(timed.get(0))).getMessage(), timed.get(0).line(), null);
    }
  }

  private boolean takesDefaultTime(CsvRow row) {
    return validator.options().get("time") != null
        && columns.of(ColumnRole.TIME).stream().allMatch(column -> row.cell(column).isEmpty());
  }

  private String time(CsvRow row) {
    return ItemValueConverter.toHalfWidth(
        Objects.requireNonNullElse(joined(row, ColumnRole.TIME, " "), ""));
  }

  private Object placed(String time) {
    try {
      return utc ? validator.times().read(time, ZoneOffset.UTC) : time;
    } catch (BadInputException e) {
      // Pass the text on: the validator hits the same error and reports it.
      return time;
    }
  }

  private void read(CsvRow row) {
    String subject = subject(row);
    String fault = fault(row, subject);
    if (fault != null) {
      validator.reject(
          row.line(), fault, subject, String.join(String.valueOf(separator), row.cells()));
      return;
    }
    Map<String, Object> values = new LinkedHashMap<>();
    Object whole = wholeLocation(row);
    Object location = whole == null ? location(row) : whole;
    if (location != null) {
      values.put(ItemValues.LOCATION, location);
    }
    try {
      for (ItemColumn item : items) {
        String cell = row.cell(item.column());
        String quoted = row.quoted().get(item.column());
        boolean mayBeText = item.declared() == null || item.declared() == ValueKind.TEXT;
        boolean present = !cell.isEmpty() || (quoted != null && mayBeText);
        if (exported && present && !row.quoted().containsKey(1)) {
          values.put(item.name(), cells.exported(item.column(), cell, quoted, item.declared()));
        } else if (!cell.isEmpty()) {
          values.put(item.name(), cells.value(item.column(), cell, item.declared()));
        }
      }
    } catch (AmbiguousUploadException e) {
      throw new BadInputException(e.getMessage(), row.line(), null);
    }
    Object time = takesDefaultTime(row) ? null : placed(time(row));
    String id = joined(row, ColumnRole.ID, ":");
    validator.warnings().noteQualifiers(values, time);
    var draft = new DraftReading(row.line(), subject, time, "".equals(id) ? null : id, values);
    if (isMarkedAsStored(row)) {
      validator.offer(draft);
    } else {
      validator.offerFix(draft);
    }
  }

  /** Whether the latitude is quoted, as Tendril's export does to mark a real location like 0,0. */
  private boolean isMarkedAsStored(CsvRow row) {
    return exported
        && columns.isExport()
        && row.quoted().containsKey(2)
        && !row.quoted().containsKey(1)
        && !row.cell(2).contains(",");
  }

  /** Reads a location that is not a point, which an export writes as JSON in the lat column. */
  private @Nullable Object wholeLocation(CsvRow row) {
    return columns.isExport() && row.cell(3).isEmpty()
        ? CsvCellParser.exportedJson(row.cell(2))
        : null;
  }

  private @Nullable String subject(CsvRow row) {
    String id = joined(row, ColumnRole.SUBJECT, ":");
    return id == null || (id.isEmpty() && validator.defaultSubject() != null)
        ? null
        : subjects.restored(id);
  }

  /** Finds errors that later validation cannot see: a wrong cell count, or a rounded id. */
  private @Nullable String fault(CsvRow row, @Nullable String subject) {
    int count = columns.names().size();
    if (row.width() > count || row.cells().size() < count) {
      return "The row has %d cells, but the header has %d. Put quotes round a cell that holds '%s'."
          .formatted(row.cells().size(), count, separator);
    }
    boolean markedAsText = exported && row.quoted().containsKey(0) && !row.quoted().containsKey(1);
    if (subject != null && !markedAsText && CsvSubjectIdParser.isRounded(subject)) {
      return "The id '%s' looks rounded by a spreadsheet. Save its column as text."
          .formatted(subject);
    }
    return null;
  }

  private @Nullable Object location(CsvRow row) {
    String point = joined(row, ColumnRole.LOCATION, "");
    if (point != null && !point.isEmpty()) {
      return point(point);
    }
    String lat = Objects.requireNonNullElse(joined(row, ColumnRole.LAT, ""), "");
    String lon = Objects.requireNonNullElse(joined(row, ColumnRole.LON, ""), "");
    return lat.isEmpty() && lon.isEmpty()
        ? null
        : Map.of(
            "lat", latHeading.degrees(position.degrees(lat, row, LAT)),
            "lon", lonHeading.degrees(position.degrees(lon, row, LON)));
  }

  private Object point(String cell) {
    Map<String, Object> point = ItemValueConverter.position(cell);
    if (point == null) {
      // Return an object, so that the validator rejects the row even if location is undeclared.
      return Map.of("text", cell);
    }
    boolean swap = longitudeFirst && !ItemValueConverter.isWktPoint(cell);
    return Map.of(
        "lat", latHeading.degrees(Objects.requireNonNull(point.get(swap ? "lon" : "lat"))),
        "lon", lonHeading.degrees(Objects.requireNonNull(point.get(swap ? "lat" : "lon"))));
  }

  /** Joins the cells with this role. Null if no column has it; blank if any of the cells is. */
  private @Nullable String joined(CsvRow row, ColumnRole role, String glue) {
    List<Integer> used = columns.of(role);
    if (used.size() <= 1) {
      return used.isEmpty() ? null : CsvCellParser.unescaped(row.cell(used.get(0)));
    }
    return used.stream().anyMatch(column -> row.cell(column).isEmpty())
        ? ""
        : used.stream().map(row::cell).map(CsvCellParser::unescaped).collect(joining(glue));
  }
}
