package dev.tendril.dpl.sql;

import dev.tendril.dpl.plan.PlanRelation;
import java.util.List;
import java.util.Set;

/** Joins to each row of the table {@code scanned} its subject's previous position, for CROSSES. */
record PreviousPositionSql(String alias) {
  /** A reading counts from the earlier of its time and its arrival, and 0,0 is no position. */
  private static final String POSITIONS =
      """
      SELECT type AS of_type, id AS of_id, LEAST(time, received) AS taken,
        arg_max([lat0, lon0], received) AS place
      FROM (%s) WHERE lat0 <> 0 OR lon0 <> 0 GROUP BY ALL""";

  private static final String SAME_SUBJECT =
      "%1$s.of_type = scanned.type AND %1$s.of_id = scanned.id";

  /** {@code readings} has all readings of the subjects, with the position as item 0. */
  String join(PlanRelation.RowKind rows, LifelogSqlSnapshot.Scan readings) {
    String positions = POSITIONS.formatted(readings.select(Set.of("lat0", "lon0")));
    String same = SAME_SUBJECT.formatted(alias);
    return rows == PlanRelation.RowKind.HISTORY
        ? " ASOF LEFT JOIN (%s) %s ON %s AND LEAST(time, received) > %2$s.taken"
            .formatted(positions, alias, same)
        : " LEFT JOIN (FROM (%s) QUALIFY row_number() OVER (PARTITION BY of_type, of_id ORDER BY taken DESC) = 2) %s ON %s"
            .formatted(positions, alias, same);
  }

  List<String> columns() {
    return List.of(alias + ".place[1]", alias + ".place[2]");
  }
}
