package dev.tendril.dpl.syntax;

import static dev.tendril.dpl.syntax.QueryParser.place;

import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.syntax.SelectAst.Clause;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.misc.Interval;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/** Builds the clauses of a syntax tree from ANTLR's parse tree. */
final class SelectAstBuilder {
  private final Map<Clause, TextPosition> clauses = new EnumMap<>(Clause.class);
  private final Map<Clause, SyntaxNode> amounts = new EnumMap<>(Clause.class);
  private final int depth;
  private List<SelectAst.Named<SelectAst>> with = List.of();
  private List<SelectAst.Order> order = List.of();

  private SelectAstBuilder(int depth) {
    this.depth = depth;
  }

  static SelectAst statement(DplParser.StatementContext statement) {
    SelectAstBuilder builder = new SelectAstBuilder(0);
    statement.timing().forEach(builder::timing);
    return builder.query(statement.query());
  }

  /** Builds a {@code query} or {@code subquery} of the grammar that is inside another. */
  static SelectAst query(ParserRuleContext query, int depth) {
    if (depth > QueryParser.MAX_DEPTH) {
      throw QueryParser.tooDeep(place(query.start));
    }
    return new SelectAstBuilder(depth).query(query);
  }

  private SelectAst query(ParserRuleContext query) {
    DplParser.WithContext named = query.getRuleContext(DplParser.WithContext.class, 0);
    if (named != null) {
      note(Clause.WITH, named.WITH());
      with =
          named.namedQuery().stream()
              .map(each -> new SelectAst.Named<>(word(each.name()), query(each.query(), depth + 1)))
              .toList();
    }
    arrangement(query.getRuleContext(DplParser.ArrangementContext.class, 0));
    DplParser.TermContext term = query.getRuleContext(DplParser.TermContext.class, 0);
    ParserRuleContext first = term == null ? query : term;
    DplParser.SelectContext select = first.getRuleContext(DplParser.SelectContext.class, 0);
    List<DplParser.UnionContext> unions = query.getRuleContexts(DplParser.UnionContext.class);
    return select != null && unions.isEmpty() ? select(select) : union(first, unions);
  }

  private SelectAst union(ParserRuleContext first, List<DplParser.UnionContext> unions) {
    List<SelectAst> branches = new ArrayList<>(List.of(branch(first)));
    int deduplicated = 0;
    for (DplParser.UnionContext union : unions) {
      branches.add(branch(union.term()));
      deduplicated = union.ALL() == null ? branches.size() : deduplicated;
    }
    TextPosition at = place(unions.isEmpty() ? first.start : unions.get(0).start);
    var rows = new SelectAst.Subquery(branches, deduplicated);
    List<SelectAst.Item> all = List.of(new SelectAst.Star(null, List.of(), at));
    List<SelectAst.From> from = List.of(new SelectAst.From(rows, null, false, null, at));
    return new SelectAst(
        with, all, from, null, List.of(), null, List.of(), order, amounts, clauses);
  }

  private SelectAst branch(ParserRuleContext term) {
    DplParser.SelectContext select = term.getRuleContext(DplParser.SelectContext.class, 0);
    return select == null
        ? query(term.getRuleContext(DplParser.QueryContext.class, 0), depth + 1)
        : new SelectAstBuilder(depth + 1).select(select);
  }

  private SelectAst select(DplParser.SelectContext select) {
    note(Clause.DISTINCT, select.DISTINCT());
    note(Clause.GROUP_BY, select.GROUP());
    note(Clause.HAVING, select.HAVING());
    note(Clause.WINDOW, select.WINDOW());
    List<SelectAst.From> from = new ArrayList<>();
    from.add(from(select.relation(), false, null));
    for (DplParser.JoinContext join : select.join()) {
      from.add(from(join.relation(), join.LEFT() != null, optional(join.expression())));
    }
    List<SelectAst.Named<WindowAst>> windows =
        select.namedWindow().stream()
            .map(
                each ->
                    new SelectAst.Named<>(
                        word(each.name()), WindowAstBuilder.window(each.window(), depth)))
            .toList();
    return new SelectAst(
        with,
        select.item().stream().map(this::item).toList(),
        from,
        optional(select.where),
        ExprAstBuilder.all(select.keys, depth),
        optional(select.having),
        windows,
        order,
        amounts,
        clauses);
  }

  private void arrangement(DplParser.ArrangementContext arrangement) {
    if (arrangement.ordering() != null) {
      note(Clause.ORDER_BY, arrangement.ordering().ORDER());
      order = ordering(arrangement.ordering(), depth);
    }
    if (arrangement.limit != null) {
      note(Clause.LIMIT, arrangement.LIMIT());
      amounts.put(Clause.LIMIT, QuantityAstBuilder.amount(arrangement.limit));
    }
    if (arrangement.offset != null) {
      note(Clause.OFFSET, arrangement.OFFSET());
      amounts.put(Clause.OFFSET, QuantityAstBuilder.amount(arrangement.offset));
    }
  }

  private void timing(DplParser.TimingContext timing) {
    Clause wait = timing.FOR() != null ? Clause.FOR : Clause.CLEAR_AFTER;
    Clause clause = timing.EVERY() != null ? Clause.EVERY : wait;
    if (clauses.put(clause, place(timing.start)) != null) {
      throw place(timing.start).error(clause + " is given twice.");
    }
    amounts.put(clause, QuantityAstBuilder.amount(timing.amount()));
  }

  static Identifier word(ParserRuleContext name) {
    String text = name.stop.getText();
    boolean quoted = name.stop.getType() == DplLexer.QUOTED;
    return new Identifier(quoted ? unquote(text) : text, quoted, place(name.stop));
  }

  static String unquote(String text) {
    String quote = text.substring(0, 1);
    return text.substring(1, text.length() - 1).replace(quote + quote, quote);
  }

  private SelectAst.Item item(DplParser.ItemContext item) {
    if (item.star != null) {
      List<Identifier> except = item.word().stream().map(SelectAstBuilder::word).toList();
      return new SelectAst.Star(alias(item.name()), except, place(item.start));
    }
    DplParser.ExpressionContext value = item.expression();
    Interval span = Interval.of(value.start.getStartIndex(), value.stop.getStopIndex());
    String text = value.start.getInputStream().getText(span);
    return new SelectAst.Value(ExprAstBuilder.of(value, depth), alias(item.alias()), text);
  }

  private SelectAst.From from(
      DplParser.RelationContext relation, boolean optional, @Nullable SyntaxNode on) {
    return new SelectAst.From(
        source(relation), alias(relation.alias()), optional, on, place(relation.start));
  }

  private SelectAst.Source source(DplParser.RelationContext relation) {
    if (relation.query() != null) {
      return new SelectAst.Subquery(query(relation.query(), depth + 1));
    }
    Identifier name = word(relation.name());
    List<SyntaxNode> arguments =
        relation.argument().stream().map(SelectAstBuilder::argument).toList();
    return arguments.isEmpty()
        ? new SelectAst.Table(name)
        : new SelectAst.TableFunction(name, arguments);
  }

  private static SyntaxNode argument(DplParser.ArgumentContext argument) {
    TextPosition at = place(argument.start);
    if (argument.amount() != null) {
      return QuantityAstBuilder.amount(argument.amount());
    }
    if (argument.hyphenated() != null) {
      return new SyntaxNode.Literal(argument.getText(), DplType.TEXT, at);
    }
    return argument.name() != null
        ? new SyntaxNode.Name(null, word(argument), at)
        : new SyntaxNode.Literal(unquote(argument.getText()), DplType.TEXT, at);
  }

  private static @Nullable Identifier alias(@Nullable ParserRuleContext name) {
    return name == null ? null : word(name);
  }

  static List<SelectAst.Order> ordering(DplParser.@Nullable OrderingContext ordering, int depth) {
    return ordering == null
        ? List.of()
        : ordering.order().stream().map(term -> order(term, depth)).toList();
  }

  private static SelectAst.Order order(DplParser.OrderContext order, int depth) {
    return new SelectAst.Order(
        ExprAstBuilder.of(order.expression(), depth), order.DESC() != null, order.FIRST() != null);
  }

  private @Nullable SyntaxNode optional(@Nullable ParserRuleContext expression) {
    return expression == null ? null : ExprAstBuilder.of(expression, depth);
  }

  private void note(Clause clause, @Nullable TerminalNode keyword) {
    if (keyword != null) {
      clauses.put(clause, place(keyword.getSymbol()));
    }
  }
}
