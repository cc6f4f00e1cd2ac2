package dev.tendril.dpl.analysis;

import dev.tendril.dpl.movement.MovementColumn;
import dev.tendril.dpl.plan.DerivedRows;
import dev.tendril.dpl.plan.DplOp;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.syntax.SyntaxNode;
import java.util.List;
import java.util.Set;

/**
 * Refuses to compare or add a speed and a distance or a duration. Types cannot tell: a speed is a
 * plain number, like the items that it is compared with.
 */
record SpeedUnitChecker(RelationResolver sources) {
  private static final Set<DplOp> NEED_ONE_UNIT =
      Set.of(
          DplOp.EQUAL,
          DplOp.UNEQUAL,
          DplOp.IN,
          DplOp.LESS,
          DplOp.AT_MOST,
          DplOp.GREATER,
          DplOp.AT_LEAST,
          DplOp.BETWEEN,
          DplOp.ADD,
          DplOp.SUBTRACT);

  void check(SyntaxNode.Operator operator, List<ExprWithPosition> operands) {
    if (!NEED_ONE_UNIT.contains(operator.op()) || !hasSpeed(operator, operands)) {
      return;
    }
    for (ExprWithPosition operand : operands) {
      if (operand.type() == DplType.DISTANCE || operand.type() == DplType.DURATION) {
        throw operand.error(
            "Cannot mix a speed with %s. Write a speed as 50 km/h, or as distance / duration."
                .formatted(operand.type().description()));
      }
    }
  }

  private boolean hasSpeed(SyntaxNode.Operator operator, List<ExprWithPosition> operands) {
    return operator.operands().stream()
            .anyMatch(node -> node instanceof SyntaxNode.Literal literal && literal.speed())
        || operands.stream().anyMatch(operand -> isTopSpeed(operand.expr()));
  }

  private boolean isTopSpeed(Expr value) {
    return value instanceof Expr.Column column
        && sources.relation(column.relation()).derived() instanceof DerivedRows.StopsOrTrips
        && sources.field(column).name().equals(MovementColumn.TOP_SPEED);
  }
}
