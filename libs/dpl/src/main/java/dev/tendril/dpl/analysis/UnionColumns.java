package dev.tendril.dpl.analysis;

import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.plan.SelectPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Gives each column of a subquery one type in all the branches of its UNION. */
final class UnionColumns {
  private final List<SelectAnalyser.Analysed> branches;
  private final RelationResolver sources;
  private final List<DplType> types = new ArrayList<>();

  UnionColumns(List<SelectAnalyser.Analysed> branches, RelationResolver sources) {
    this.branches = branches;
    this.sources = sources;
    int width = branches.get(0).values().size();
    for (SelectAnalyser.Analysed branch : branches) {
      if (branch.values().size() != width) {
        String message = "Each side of UNION needs as many columns as the first: %d, not %d.";
        throw branch.values().get(0).error(message.formatted(width, branch.values().size()));
      }
    }
    IntStream.range(0, width).forEach(column -> types.add(commonType(column)));
  }

  List<SelectPlan> branches() {
    return branches.stream().map(branch -> converted(branch.plan())).toList();
  }

  /** The kinds that a JSON column can be read as, main kind first; empty if it is only JSON. */
  List<DplType> mixedTypes(int column) {
    if (types.get(column) != DplType.JSON) {
      return List.of();
    }
    List<DplType> kinds = new ArrayList<>();
    for (ExprWithPosition value : values(column)) {
      kinds.addAll(sources.mixedTypes(value));
      if (value.type() != DplType.JSON && value.type() != DplType.ANY) {
        kinds.add(value.type().numeric() ? DplType.NUMBER : value.type());
      }
    }
    return kinds.stream().distinct().toList();
  }

  private List<ExprWithPosition> values(int column) {
    return branches.stream().map(branch -> branch.values().get(column)).toList();
  }

  /** If any branch gives JSON, as a property of several kinds does, the column is JSON. */
  private DplType commonType(int column) {
    if (values(column).stream().anyMatch(value -> value.type() == DplType.JSON)) {
      return DplType.JSON;
    }
    DplType common = DplType.ANY;
    for (ExprWithPosition value : values(column)) {
      DplType type = value.type();
      if (common == DplType.ANY || (common == DplType.NUMBER && type.numeric())) {
        common = type;
      } else if (type != common
          && type != DplType.ANY
          && !(type == DplType.NUMBER && common.numeric())) {
        throw value.error(
            "UNION cannot mix %s with %s. Use CAST."
                .formatted(common.description(), type.description()));
      }
    }
    return common;
  }

  private SelectPlan converted(SelectPlan plan) {
    List<QueryPlan.Output> outputs = new ArrayList<>();
    for (QueryPlan.Output output : plan.outputs()) {
      DplType type = types.get(outputs.size());
      Expr narrowed = new Expr.Call(DplOp.NARROW, List.of(output.value()), type);
      outputs.add(
          output.value().type() == type ? output : new QueryPlan.Output(output.name(), narrowed));
    }
    return new SelectPlan(
        plan.from(), plan.where(), plan.grouping(), List.copyOf(outputs), plan.arrangement());
  }
}
