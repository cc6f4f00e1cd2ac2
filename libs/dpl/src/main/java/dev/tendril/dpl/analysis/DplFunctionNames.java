package dev.tendril.dpl.analysis;

import dev.tendril.dpl.plan.AggregateCall.AggregateOp;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.RankOrOffsetCall.PositionalOp;
import dev.tendril.dpl.syntax.Identifier;
import dev.tendril.dpl.syntax.SpellingSuggester;
import dev.tendril.model.NameRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Looks up a function by the name used in a query. */
final class DplFunctionNames {
  private static final Map<String, DplOp> SCALAR = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** What DPL has in place of functions that users know from other databases. */
  private static final Map<String, String> INSTEAD =
      Map.of(
          "date", "BUCKET(time, 1 day)",
          "date_part", "a function such as HOUR(time)",
          "date_trunc", "BUCKET(time, 1 month)",
          "time_bucket", "BUCKET(time, 1 hour)",
          "percentile_cont", "PERCENTILE(x, 0.95)",
          "quantile_cont", "PERCENTILE(x, 0.95)",
          "stddev_samp", "STDDEV",
          "group_concat", "STRING_AGG",
          "st_distance", "DIFF",
          "json_extract", "a.b.c or a['b'][0]");

  static {
    Stream.of(DplOp.values()).filter(DplOp::isFunction).forEach(op -> SCALAR.put(op.name(), op));
    SCALAR.put("CEILING", DplOp.CEIL);
    SCALAR.put("SUBSTR", DplOp.SUBSTRING);
  }

  private DplFunctionNames() {}

  static Optional<AggregateOp> fold(Identifier name) {
    return Stream.of(AggregateOp.values()).filter(fold -> name.is(fold.name())).findAny();
  }

  static Optional<PositionalOp> positional(Identifier name) {
    return Stream.of(PositionalOp.values()).filter(op -> name.is(op.name())).findAny();
  }

  static DplOp scalar(Identifier name) {
    DplOp op = SCALAR.get(name.text());
    if (op == null) {
      List<String> names = new ArrayList<>(SCALAR.keySet());
      Stream.of(AggregateOp.values()).forEach(fold -> names.add(fold.name()));
      Stream.of(PositionalOp.values()).forEach(each -> names.add(each.name()));
      String instead = INSTEAD.get(NameRules.fold(name.text()));
      String hint =
          instead == null ? SpellingSuggester.hint(name.text(), names) : " Use " + instead + ".";
      throw name.error("There is no function '%s'.%s".formatted(name, hint));
    }
    return op;
  }
}
