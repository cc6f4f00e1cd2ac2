package dev.tendril.dpl.sql;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.plan.DplTimeRules;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.dpl.plan.PlanRelation.Field;
import dev.tendril.dpl.plan.PlanRelation.RowKind;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.ValueKind;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Writes the SELECT that reads a relation's fields from the lifelog. Field n is column {@code cn}.
 * Every read of a type, at any depth of a query, goes through {@link #select}.
 */
final class TableScanSql {
  private final LifelogSqlSnapshot lifelog;
  private final TypeCatalog catalog;
  private final @Nullable SubjectId self;
  private final ConstantFolder constants;
  private final SqlJavaCallbacks engine;
  private final DerivedTables derived;

  /** A relation's rows, with the scale of each field that is also a {@link ScaledColumn}. */
  record Rows(
      String select,
      Map<Integer, Integer> scales,
      PlanRelation relation,
      LifelogSqlSnapshot.Scan scan) {
    /** A number has only part 0. A point's parts are its latitude and its longitude. */
    Optional<ScaledColumn> scaled(Expr.Column column, int part) {
      String name = "r%d.c%d_scaled".formatted(column.relation(), column.slot());
      return Optional.ofNullable(scales.get(column.slot()))
          .map(
              scale ->
                  new ScaledColumn(SqlValueFormat.columns(name, column.type()).get(part), scale));
    }

    boolean suitsNumberedBuckets(Expr.Column column, long width) {
      return relation.fields().get(column.slot()).origin() == PlanRelation.FieldOrigin.TIME
          && NumberedBucket.suits(scan.earliest(), scan.latest(), width);
    }
  }

  TableScanSql(
      LifelogSqlSnapshot lifelog,
      TypeCatalog catalog,
      @Nullable SubjectId self,
      ConstantFolder constants,
      SqlJavaCallbacks engine,
      DerivedTables derived) {
    this.derived = derived;
    this.lifelog = lifelog;
    this.catalog = catalog;
    this.self = self;
    this.constants = constants;
    this.engine = engine;
  }

  /** The relation's rows, less some that cannot meet the conditions, which read no other. */
  Rows rows(PlanRelation relation, List<Expr> conditions) {
    ScanBounds bounds = bounds(relation, conditions);
    if (relation.span() != null) {
      long micros = DplTimeRules.micros(constants.amount(relation.span()));
      bounds.allowAfter(constants.now().minus(micros, ChronoUnit.MICROS));
    }
    return select(relation, relation.rows(), bounds);
  }

  /** Like {@link #rows}, for a relation that has {@link PlanRelation#derived} rows. */
  String derivedRows(PlanRelation relation, List<Expr> conditions) {
    List<Expr> folded = conditions.stream().map(constants::fold).toList();
    return derived.select(
        relation, DerivedRowBounds.of(relation, bounds(relation, conditions).ids(), folded));
  }

  /** The readings after a time, of the subjects that {@link #rows} gives for current state. */
  Rows readingsAfter(Instant time, PlanRelation relation, List<Expr> conditions) {
    ScanBounds bounds = bounds(relation, conditions);
    bounds.allowAfter(time);
    return select(relation, RowKind.HISTORY, bounds);
  }

  private ScanBounds bounds(PlanRelation relation, List<Expr> conditions) {
    ScanBounds bounds =
        new ScanBounds(relation, "id", relation.rows() == RowKind.HISTORY ? "time" : null);
    if (relation.self()) {
      bounds.allowOnly(List.of(Objects.requireNonNull(self).id()));
    }
    conditions.forEach(condition -> bounds.require(constants.fold(condition)));
    return bounds;
  }

  private Rows select(PlanRelation relation, RowKind rows, ScanBounds bounds) {
    String type = Objects.requireNonNull(relation.type(), "The type of Self must be known");
    List<String> types =
        relation.self()
            ? List.of(type)
            : catalog.family(type).stream().map(SubjectType::name).toList();
    Map<String, List<String>> spellings = spellings(type, relation.items());
    LifelogSqlSnapshot.Scan scan =
        lifelog.scan(
            new LifelogSqlSnapshot.ScanRequest(
                rows,
                types,
                bounds.ids(),
                bounds.from(),
                bounds.to(),
                List.copyOf(spellings.values())));
    Map<String, Integer> items = new HashMap<>();
    spellings.keySet().forEach(name -> items.put(name, items.size()));
    Set<String> read = new HashSet<>();
    List<String> columns = new ArrayList<>(List.of("type", "id", "time", "received"));
    Map<Integer, Integer> scales = new HashMap<>();
    StringBuilder joins = new StringBuilder();
    for (int slot = 0; slot < relation.fields().size(); slot++) {
      Field field = relation.fields().get(slot);
      int item =
          field.origin() == PlanRelation.FieldOrigin.ITEM
              ? items.getOrDefault(field.name(), -1)
              : -1;
      List<String> value =
          item < 0
              ? notAnItem(field, rows)
              : item(field.type(), item, scan.items().get(item), read);
      if (field.origin() == PlanRelation.FieldOrigin.PREVIOUS
          && spellings.containsKey(field.name())) {
        var positions =
            new LifelogSqlSnapshot.ScanRequest(
                RowKind.HISTORY,
                types,
                bounds.ids(),
                null,
                null,
                List.of(spellings.get(field.name())));
        PreviousPositionSql previous = new PreviousPositionSql("p" + slot);
        joins.append(previous.join(rows, lifelog.scan(positions)));
        value = previous.columns();
      }
      columns.addAll(SqlValueFormat.named(value, "c" + slot, field.type()));
      if (item >= 0 && isScaled(field.type(), scan.items().get(item))) {
        List<String> integers = SqlValueFormat.columns("k" + item, field.type());
        read.addAll(integers);
        columns.addAll(SqlValueFormat.named(integers, "c" + slot + "_scaled", field.type()));
        scales.put(slot, scan.items().get(item).scale());
      }
    }
    String select =
        "SELECT %s FROM (%s) scanned%s"
            .formatted(String.join(", ", columns), scan.select(read), joins);
    return new Rows(select, scales, relation, scan);
  }

  /** The stored spellings of those of the items that any reading has had. */
  private Map<String, List<String>> spellings(String type, List<String> items) {
    Map<String, TypeCatalog.Property> properties = catalog.properties(type);
    Map<String, List<String>> spellings = new LinkedHashMap<>();
    for (String item : items) {
      TypeCatalog.Property property = properties.get(NameRules.fold(item));
      if (property != null && !property.spellings().isEmpty()) {
        spellings.put(item, List.copyOf(property.spellings()));
      }
    }
    return spellings;
  }

  /** The SQL of a built-in column, or of a property that no reading has had. */
  private static List<String> notAnItem(Field field, RowKind rows) {
    String none = SqlValueFormat.typedNull(field.type());
    return switch (field.origin()) {
      case ID -> List.of("id");
      case TIME -> List.of("epoch_us(time)");
      case STALE -> List.of(rows == RowKind.STATE ? "stale" : none);
      case SOURCE -> List.of("source");
      case ITEM, OUTPUT, PREVIOUS ->
          field.type() == DplType.POINT ? List.of(none, none) : List.of(none);
    };
  }

  /**
   * Mirrors {@link DplValueConverter#narrow}: a value of another kind is NULL.
   *
   * @param read gains the names of the scan's columns that the SQL reads
   */
  private List<String> item(
      DplType type, int index, LifelogSqlSnapshot.ScannedItem item, Set<String> read) {
    UnaryOperator<String> column =
        prefix -> {
          read.add(prefix + index);
          return prefix + index;
        };
    return switch (type) {
      case NUMBER, DISTANCE, DURATION ->
          List.of(
              item.kinds().contains(ValueKind.TEXT)
                  ? "COALESCE(%s, %s)".formatted(column.apply("n"), parsed(column.apply("t"), type))
                  : column.apply("n"));
      case TEXT -> List.of(column.apply("t"));
      case BOOLEAN -> List.of(column.apply("b"));
      case TIME -> List.of(parsed(column.apply("t"), type));
      case POINT -> List.of(column.apply("lat"), column.apply("lon"));
      case POLYGON -> List.of("COALESCE(%s, %s)".formatted(column.apply("t"), column.apply("j")));
      default -> List.of(column.apply("j"));
    };
  }

  private String parsed(String text, DplType type) {
    return engine.sql(text, DplType.TEXT, type, value -> DplValueConverter.narrow(type, value));
  }

  /** Text such as "120" counts as a number, but has no integer. */
  private static boolean isScaled(DplType type, LifelogSqlSnapshot.ScannedItem item) {
    return item.scale() >= 0
        && item.scale() <= ScaledColumn.LARGEST_SCALE
        && (type == DplType.POINT || (type.numeric() && !item.kinds().contains(ValueKind.TEXT)));
  }
}
