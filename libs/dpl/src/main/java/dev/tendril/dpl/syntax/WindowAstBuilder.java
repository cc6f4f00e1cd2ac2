package dev.tendril.dpl.syntax;

import dev.tendril.dpl.plan.AnalyticWindow.BoundKind;

/** Builds the windows of a syntax tree from ANTLR's parse tree. */
final class WindowAstBuilder {
  private WindowAstBuilder() {}

  static WindowAst over(DplParser.OverContext over, int depth) {
    if (over.quantity() != null) {
      return new WindowAst.Sliding(QuantityAstBuilder.quantity(over.quantity()));
    }
    return over.name() != null
        ? new WindowAst.Reference(SelectAstBuilder.word(over.name()))
        : window(over.window(), depth);
  }

  static WindowAst window(DplParser.WindowContext window, int depth) {
    return new WindowAst.Partitioned(
        ExprAstBuilder.all(window.expression(), depth),
        SelectAstBuilder.ordering(window.ordering(), depth),
        window.frame() == null ? null : frame(window.frame()));
  }

  private static WindowAst.Frame frame(DplParser.FrameContext frame) {
    TextPosition at = QueryParser.place(frame.start);
    WindowAst.Bound start = bound(frame.bound(0));
    WindowAst.Bound end =
        frame.BETWEEN() == null
            ? new WindowAst.Bound(BoundKind.CURRENT_ROW, null)
            : bound(frame.bound(1));
    if (start.kind().compareTo(end.kind()) > 0
        || start.kind() == BoundKind.UNBOUNDED_FOLLOWING
        || end.kind() == BoundKind.UNBOUNDED_PRECEDING) {
      throw at.error("A frame cannot run from %s to %s.".formatted(start.kind(), end.kind()));
    }
    return new WindowAst.Frame(frame.RANGE() != null, start, end, at);
  }

  private static WindowAst.Bound bound(DplParser.BoundContext bound) {
    boolean before = bound.PRECEDING() != null;
    if (bound.amount() != null) {
      return new WindowAst.Bound(
          before ? BoundKind.PRECEDING : BoundKind.FOLLOWING,
          QuantityAstBuilder.amount(bound.amount()));
    }
    BoundKind unbounded = before ? BoundKind.UNBOUNDED_PRECEDING : BoundKind.UNBOUNDED_FOLLOWING;
    return new WindowAst.Bound(bound.CURRENT() != null ? BoundKind.CURRENT_ROW : unbounded, null);
  }
}
