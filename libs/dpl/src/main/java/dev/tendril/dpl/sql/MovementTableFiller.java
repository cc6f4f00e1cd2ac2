package dev.tendril.dpl.sql;

import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.movement.MovementColumn;
import dev.tendril.dpl.movement.PeriodFilter;
import dev.tendril.dpl.movement.StayRule;
import dev.tendril.dpl.movement.StopAndTripDetector;
import dev.tendril.dpl.movement.VisitDetector;
import dev.tendril.dpl.movement.ZoneIndex;
import dev.tendril.dpl.plan.DerivedRows;
import dev.tendril.dpl.plan.DplTimeRules;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.PlanRelation.RowKind;
import dev.tendril.dpl.sql.DerivedTables.Table;
import dev.tendril.dpl.sql.LifelogSqlSnapshot.ScanRequest;
import dev.tendril.model.AccuracyParser;
import dev.tendril.model.NameRules;
import dev.tendril.model.Polygon;
import dev.tendril.model.StoredPolygonReader;
import dev.tendril.model.TypeCatalog;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Works out the rows of STOPS, TRIPS and VISITS from the lifelog. */
record MovementTableFiller(
    LifelogSqlSnapshot lifelog, TypeCatalog catalog, ConstantFolder constants) {
  /** Checks the relation's parameters now, and returns what fills its table later. */
  DerivedTables.Filler of(PlanRelation relation, DerivedRowBounds bounds) {
    return relation.derived() instanceof DerivedRows.StopsOrTrips rows
        ? stopsOrTrips(relation, rows, bounds)
        : visits(relation, (DerivedRows.Visits) Objects.requireNonNull(relation.derived()), bounds);
  }

  private DerivedTables.Filler stopsOrTrips(
      PlanRelation relation, DerivedRows.StopsOrTrips rows, DerivedRowBounds bounds) {
    double seconds = value(rows.duration()) instanceof Double given ? given : Double.NaN;
    StayRule rule =
        new StayRule(
            StayRule.checkRadius(value(rows.radius())),
            DplTimeRules.micros(ParameterBinder.checkSpan(rows.function(), seconds)));
    List<List<String>> items = new ArrayList<>(List.of(spellings(type(relation), rows.position())));
    catalog.properties(type(relation)).values().stream()
        .filter(property -> AccuracyParser.isName(property.name()))
        .forEach(property -> items.add(List.copyOf(property.spellings())));
    TrackReader reader = new TrackReader(lifelog, items, rule.accuracyLimit());
    PeriodFilter period = bounds.period();
    return table ->
        search(
            relation,
            bounds,
            reader,
            table,
            (id, cutOff) ->
                rows.stops()
                    ? StopAndTripDetector.ofStops(
                        rule, period, cutOff, adder(table, id, MovementColumn.STOPS))
                    : StopAndTripDetector.ofTrips(
                        rule, period, cutOff, adder(table, id, MovementColumn.TRIPS)));
  }

  private DerivedTables.Filler visits(
      PlanRelation relation, DerivedRows.Visits rows, DerivedRowBounds bounds) {
    var reader = new TrackReader(lifelog, List.of(spellings(type(relation), rows.position())), 0);
    return table -> {
      ZoneIndex zones = zones(rows, bounds);
      search(
          relation,
          bounds,
          reader,
          table,
          (id, cutOff) ->
              new VisitDetector(zones, bounds.period(), adder(table, id, MovementColumn.VISITS)));
    };
  }

  private void search(
      PlanRelation relation,
      DerivedRowBounds bounds,
      TrackReader reader,
      Table table,
      TrackPeriodScanner.Analysers analysers) {
    List<String> types =
        relation.self() ? List.of(type(relation)) : catalog.familyNames(type(relation));
    new TrackPeriodScanner(reader, bounds.period(), analysers, table.rows())
        .run(lifelog.subjects(types, bounds.ids()), bounds.ids() == null);
  }

  private ZoneIndex zones(DerivedRows.Visits rows, DerivedRowBounds bounds) {
    List<List<String>> area = List.of(spellings(rows.zoneType(), rows.area()));
    List<String> types = catalog.familyNames(rows.zoneType());
    var states =
        lifelog.scan(new ScanRequest(RowKind.STATE, types, bounds.zones(), null, null, area));
    ZoneIndex zones = new ZoneIndex();
    lifelog.query(
        "SELECT id, COALESCE(t0, j0) FROM (%s) WHERE j0 IS NOT NULL"
            .formatted(states.select(Set.of("t0", "j0"))),
        chunk -> {
          for (long row = 0; row < chunk.rowCount(); row++) {
            lifelog.checkTime();
            Polygon polygon = StoredPolygonReader.read(chunk.vector(1).getString(row));
            if (polygon != null) {
              zones.add(chunk.vector(0).getString(row), polygon);
            }
          }
        });
    return zones;
  }

  private static <T> Consumer<T> adder(Table table, String id, List<MovementColumn<T>> columns) {
    return row ->
        table.add(
            name -> {
              for (MovementColumn<T> column : columns) {
                if (column.name().equals(name)) {
                  return column.value().apply(row);
                }
              }
              return id;
            });
  }

  private @Nullable Object value(Expr argument) {
    return ((Expr.Constant) constants.fold(argument)).value();
  }

  private List<String> spellings(String type, String item) {
    TypeCatalog.Property property = catalog.properties(type).get(NameRules.fold(item));
    return List.copyOf(Objects.requireNonNull(property).spellings());
  }

  private static String type(PlanRelation relation) {
    return Objects.requireNonNull(relation.type(), "The type of Self must be known");
  }
}
