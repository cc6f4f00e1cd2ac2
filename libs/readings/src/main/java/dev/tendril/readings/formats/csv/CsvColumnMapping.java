package dev.tendril.readings.formats.csv;

import dev.tendril.model.BadInputException;
import dev.tendril.model.ExportColumnNames;
import dev.tendril.model.ItemLimits;
import dev.tendril.model.NameRules;
import dev.tendril.readings.decoding.CoordinateAxis;
import dev.tendril.readings.decoding.UploadOptions;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Records which columns hold the subject, time and position. The rest are items (values). */
final class CsvColumnMapping {
  /** A special role of a column, with the option that assigns it and its default header names. */
  enum ColumnRole {
    SUBJECT("subjectColumn", "subject|subjectid|id|device|deviceid"),
    TIME("timeColumn", "time|timestamp|datetime|date|ts|timeutc|utc|recordedat"),
    LAT("latColumn", "(lat|latitude)(deg|degrees|°)?(ns|n)?"),
    LON("lonColumn", "(lon|lng|long|longitude)(deg|degrees|°)?(ew|e)?"),
    LOCATION("locationColumn", "location|position|coordinates|latlon|latlng"),
    ID("idColumn", "readingid");

    final String option;
    private final Pattern usual;

    ColumnRole(String option, String usual) {
      this.option = option;
      this.usual = Pattern.compile(usual);
    }

    boolean isUsual(String name) {
      return usual.matcher(CoordinateAxis.normalize(name)).matches();
    }
  }

  private static final Pattern UTC = Pattern.compile("(?i)(utc|gmt)(?![a-z]| ?[+-])");
  private static final List<String> EXPORT = List.of("subject", "time", "lat", "lon");

  private final CsvRow header;
  private final List<String> names = new ArrayList<>();
  private final Map<ColumnRole, List<Integer>> special = new EnumMap<>(ColumnRole.class);

  /** The columns that are not items. */
  final Set<Integer> taken = new HashSet<>();

  /** Assigns roles to the columns that the options name, and finds the subject column. */
  CsvColumnMapping(CsvRow header, UploadOptions options) {
    this.header = header;
    if (header.width() > ItemLimits.COLUMNS) {
      throw fault("The file has more than %d columns.".formatted(ItemLimits.COLUMNS));
    }
    for (int i = 0; i < header.width(); i++) {
      names.add(
          header.cell(i).isEmpty() ? "column" + (i + 1) : CsvCellParser.unescaped(header.cell(i)));
    }
    if (named(header, options) == 0 && CsvLayout.holdsValues(header)) {
      throw fault(
          "The file seems to have no header: its first row holds values. Put a row of names above"
              + " them, such as id,time,lat,lon.");
    }

    for (ColumnRole role : ColumnRole.values()) {
      if (!options.all(role.option).isEmpty()) {
        take(role, requested(role, options.all(role.option)));
      }
    }
    if (isDecided(ColumnRole.LOCATION)
        && (isDecided(ColumnRole.LAT) || isDecided(ColumnRole.LON))) {
      throw fault("Give latColumn and lonColumn, or locationColumn, but not both.");
    }
    if (options.get("subject") != null && !isDecided(ColumnRole.SUBJECT)) {
      checkSubjectIsClear();
    }
    takeUsual(ColumnRole.SUBJECT, candidates(ColumnRole.SUBJECT));
  }

  /** The header of the first column with this role; empty if there is none. */
  String heading(ColumnRole role) {
    return of(role).isEmpty() ? "" : names.get(of(role).get(0));
  }

  /** Counts the column roles that this row's cells would name if it were the header. */
  static int named(CsvRow row, UploadOptions options) {
    int named = 0;
    for (ColumnRole role : ColumnRole.values()) {
      List<String> given =
          options.all(role.option).stream().flatMap(n -> listed(n).stream()).toList();
      if (row.cells().stream()
          .anyMatch(cell -> role.isUsual(cell) || given.stream().anyMatch(n -> same(n, cell)))) {
        named++;
      }
    }
    return named;
  }

  List<String> names() {
    return names;
  }

  /** Whether the role has its columns, or is known to have none. */
  boolean isDecided(ColumnRole role) {
    return special.containsKey(role);
  }

  /** Gives columns a role, and keeps them as items too. */
  void share(ColumnRole role, List<Integer> columns) {
    special.put(role, columns);
  }

  List<Integer> of(ColumnRole role) {
    return special.getOrDefault(role, List.of());
  }

  /** Whether a header such as "Time (UTC)" states that the times are in UTC. */
  boolean timesAreUtc() {
    return of(ColumnRole.TIME).stream().anyMatch(column -> UTC.matcher(names.get(column)).find());
  }

  /** Maps the index of each column without a special role to its item name. */
  Map<Integer, String> items() {
    Map<Integer, String> items = new LinkedHashMap<>();
    Set<String> seen = new HashSet<>();
    for (int column = 0; column < names.size(); column++) {
      String name = itemName(column);
      if (!taken.contains(column)) {
        if (!seen.add(NameRules.fold(NameRules.label("A column's name", name)))) {
          throw fault("Two columns are named '%s'. Rename one.".formatted(name));
        }
        items.put(column, name);
      }
    }
    return items;
  }

  BadInputException missing(String what, String fix) {
    return fault(
        "The file has no %s column. %s Its columns are: %s."
            .formatted(what, fix, list(where(name -> true))));
  }

  private String itemName(int column) {
    return startsLikeExport() ? ExportColumnNames.item(names.get(column)) : names.get(column);
  }

  List<Integer> matching(Pattern name) {
    return where(each -> name.matcher(CoordinateAxis.normalize(each)).matches()).stream()
        .filter(i -> !taken.contains(i) && itemName(i).equals(names.get(i)))
        .toList();
  }

  private void checkSubjectIsClear() {
    List<Integer> found = candidates(ColumnRole.SUBJECT);
    if (!found.isEmpty() && !same(names.get(found.get(0)), "subject")) {
      throw fault(
          ("Both the option subject and column %s could say whose the readings are. Name the column"
                  + " with subjectColumn, or add an empty subjectColumn= to keep it as an item.")
              .formatted(list(found)));
    }
  }

  /** Gives a role that has no column yet to the only candidate column, if there is one. */
  void takeUsual(ColumnRole role, List<Integer> candidates) {
    if (!isDecided(role)) {
      // In Tendril's export only the leading columns are special; later ones may reuse the names.
      boolean leads =
          (role == ColumnRole.SUBJECT || role == ColumnRole.TIME) ? startsLikeExport() : isExport();
      takeOnly(
          role,
          candidates.stream().filter(i -> !leads || EXPORT.indexOf(names.get(i)) == i).toList());
    }
  }

  /** Whether the header starts with subject,time, as an export does even without lat and lon. */
  boolean startsLikeExport() {
    return names.size() >= 2 && names.subList(0, 2).equals(EXPORT.subList(0, 2));
  }

  boolean isExport() {
    return names.size() >= EXPORT.size() && names.subList(0, EXPORT.size()).equals(EXPORT);
  }

  /** The free columns that have a usual name for the role. */
  List<Integer> candidates(ColumnRole role) {
    return matching(role.usual);
  }

  void takeOnly(ColumnRole role, List<Integer> found) {
    if (found.size() > 1) {
      String hint = role == ColumnRole.TIME ? "; timeColumn=A,B joins a date and a clock time" : "";
      throw fault(
          "Several columns could be the %s: %s. Choose with %s%s."
              .formatted(NameRules.fold(role.name()), list(found), role.option, hint));
    }
    take(role, found);
  }

  void take(ColumnRole role, List<Integer> columns) {
    special.put(role, columns);
    taken.addAll(columns);
  }

  private List<Integer> requested(ColumnRole role, List<String> given) {
    List<Integer> columns = new ArrayList<>();
    for (String option : given) {
      // Split the option at commas only if no column has that whole name.
      for (String name : find(option).isEmpty() ? listed(option) : List.of(option)) {
        List<Integer> found = find(name);
        if (found.isEmpty()) {
          throw missing("'" + NameRules.excerpt(name) + "'", "Check %s.".formatted(role.option));
        }
        if (found.size() > 1) {
          throw fault("Two columns are named '%s'. Rename one.".formatted(NameRules.excerpt(name)));
        }
        columns.addAll(found);
      }
    }
    if (columns.size() > 1
        && (role == ColumnRole.LAT || role == ColumnRole.LON || role == ColumnRole.LOCATION)) {
      throw fault("%s takes one column.".formatted(role.option));
    }
    return columns;
  }

  private static List<String> listed(String option) {
    return option.isBlank() ? List.of() : List.of(option.split(",", -1));
  }

  List<Integer> find(String name) {
    return where(other -> same(name, other));
  }

  private static boolean same(String name, String other) {
    return name.strip().equalsIgnoreCase(other);
  }

  /** The columns whose names pass the test. */
  List<Integer> where(Predicate<String> name) {
    return IntStream.range(0, names.size()).filter(i -> name.test(names.get(i))).boxed().toList();
  }

  String list(List<Integer> columns) {
    return columns.stream()
        .limit(50)
        .map(column -> "'" + NameRules.excerpt(names.get(column)) + "'")
        .collect(Collectors.joining(", "));
  }

  BadInputException fault(String message) {
    return new BadInputException(message, header.line(), null);
  }
}
