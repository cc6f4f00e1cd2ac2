package dev.tendril.results;

import dev.tendril.dpl.plan.DplType;
import dev.tendril.model.Point;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Splits each column of points into NAME_lat and NAME_lon, for formats that have no points. */
final class FlatResultColumns {
  private final List<ResultColumn> given;
  private final List<ResultColumn> flat = new ArrayList<>();

  FlatResultColumns(List<ResultColumn> given) {
    this.given = given;
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    given.forEach(column -> taken.add(column.name()));
    for (ResultColumn column : given) {
      if (column.type() == DplType.POINT) {
        flat.add(new ResultColumn(unique(column.name() + "_lat", taken), DplType.NUMBER));
        flat.add(new ResultColumn(unique(column.name() + "_lon", taken), DplType.NUMBER));
      } else {
        flat.add(column);
      }
    }
  }

  List<ResultColumn> columns() {
    return flat;
  }

  List<@Nullable Object> cells(List<? extends @Nullable Object> row) {
    List<@Nullable Object> cells = new ArrayList<>(flat.size());
    for (int i = 0; i < given.size(); i++) {
      Object value = row.get(i);
      if (given.get(i).type() == DplType.POINT) {
        cells.add(value instanceof Point point ? Double.valueOf(point.lat()) : null);
        cells.add(value instanceof Point point ? Double.valueOf(point.lon()) : null);
      } else {
        cells.add(value);
      }
    }
    return cells;
  }

  private static String unique(String name, Set<String> taken) {
    return taken.add(name) ? name : unique(name + "_", taken);
  }
}
