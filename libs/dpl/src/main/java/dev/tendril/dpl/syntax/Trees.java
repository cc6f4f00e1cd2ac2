package dev.tendril.dpl.syntax;

import static dev.tendril.dpl.syntax.Syntax.place;

import dev.tendril.dpl.syntax.Select.Clause;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.misc.Interval;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/** Builds the clauses of a syntax tree from ANTLR's parse tree. */
final class Trees {
  private Trees() {}

  static Select statement(DplParser.StatementContext statement) {
    return select(statement.select(), statement.timing(), 0);
  }

  static Select select(
      DplParser.SelectContext select, List<DplParser.TimingContext> timings, int depth) {
    Map<Clause, Place> clauses = new EnumMap<>(Clause.class);
    note(clauses, Clause.DISTINCT, select.DISTINCT());
    note(clauses, Clause.GROUP_BY, select.GROUP());
    note(clauses, Clause.HAVING, select.HAVING());
    note(clauses, Clause.ORDER_BY, select.ORDER());
    note(clauses, Clause.LIMIT, select.LIMIT());
    note(clauses, Clause.OFFSET, select.OFFSET());
    Map<Clause, Node> amounts = new EnumMap<>(Clause.class);
    if (select.limit != null) {
      amounts.put(Clause.LIMIT, Nodes.amount(select.limit));
    }
    if (select.offset != null) {
      amounts.put(Clause.OFFSET, Nodes.amount(select.offset));
    }
    for (DplParser.TimingContext timing : timings) {
      Clause clause =
          timing.EVERY() != null
              ? Clause.EVERY
              : timing.FOR() != null ? Clause.FOR : Clause.CLEAR_AFTER;
      if (clauses.put(clause, place(timing.start)) != null) {
        throw place(timing.start).error(clause + " is given twice.");
      }
      amounts.put(clause, Nodes.amount(timing.amount()));
    }
    List<Select.From> from = new ArrayList<>();
    from.add(from(select.relation(), false, null));
    for (DplParser.JoinContext join : select.join()) {
      from.add(from(join.relation(), join.LEFT() != null, optional(join.expression(), depth)));
    }
    return new Select(
        select.item().stream().map(item -> item(item, depth)).toList(),
        from,
        optional(select.where, depth),
        select.keys.stream().map(key -> Nodes.of(key, depth)).toList(),
        optional(select.having, depth),
        select.order().stream().map(order -> order(order, depth)).toList(),
        amounts,
        clauses);
  }

  static Word word(ParserRuleContext name) {
    String text = name.stop.getText();
    boolean quoted = name.stop.getType() == DplLexer.QUOTED;
    return new Word(quoted ? unquote(text) : text, quoted, place(name.stop));
  }

  static String unquote(String text) {
    String quote = text.substring(0, 1);
    return text.substring(1, text.length() - 1).replace(quote + quote, quote);
  }

  private static Select.Item item(DplParser.ItemContext item, int depth) {
    if (item.star != null) {
      List<Word> except = item.word().stream().map(Trees::word).toList();
      return new Select.Star(
          item.name() == null ? null : word(item.name()), except, place(item.start));
    }
    DplParser.ExpressionContext value = item.expression();
    Interval span = Interval.of(value.start.getStartIndex(), value.stop.getStopIndex());
    return new Select.Value(
        Nodes.of(value, depth),
        item.alias() == null ? null : word(item.alias()),
        value.start.getInputStream().getText(span));
  }

  private static Select.From from(
      DplParser.RelationContext relation, boolean optional, @Nullable Node on) {
    return new Select.From(
        word(relation.name()),
        relation.HISTORY() != null,
        relation.amount() == null ? null : Nodes.amount(relation.amount()),
        relation.alias() == null ? null : word(relation.alias()),
        optional,
        on,
        place(relation.start));
  }

  private static Select.Order order(DplParser.OrderContext order, int depth) {
    return new Select.Order(
        Nodes.of(order.expression(), depth), order.DESC() != null, order.FIRST() != null);
  }

  private static @Nullable Node optional(@Nullable ParserRuleContext expression, int depth) {
    return expression == null ? null : Nodes.of(expression, depth);
  }

  private static void note(
      Map<Clause, Place> clauses, Clause clause, @Nullable TerminalNode keyword) {
    if (keyword != null) {
      clauses.put(clause, place(keyword.getSymbol()));
    }
  }
}
