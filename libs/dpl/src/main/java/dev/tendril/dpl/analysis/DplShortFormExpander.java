package dev.tendril.dpl.analysis;

import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.syntax.Identifier;
import dev.tendril.dpl.syntax.SelectAst;
import dev.tendril.dpl.syntax.SelectAst.From;
import dev.tendril.dpl.syntax.SelectAst.Value;
import dev.tendril.dpl.syntax.SpellingSuggester;
import dev.tendril.dpl.syntax.SyntaxNode;
import dev.tendril.dpl.syntax.TextPosition;
import dev.tendril.dpl.syntax.WindowAst;
import dev.tendril.model.NameRules;
import dev.tendril.model.TypeCatalog;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Expands DPL's short form {@code FROM SCL}, where names like CRANE_LOCATION imply the types. */
final class DplShortFormExpander {
  private static final String SELF = "Self";
  private static final String MY = "MY_";

  private final AnalysisContext context;
  private final List<String> types;
  private final Set<String> aliases = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, TextPosition> used = new LinkedHashMap<>();
  private final Map<String, Map<String, TypeCatalog.Property>> properties = new HashMap<>();

  private DplShortFormExpander(AnalysisContext context) {
    this.context = context;
    // Longest first: CRANE_ARM_LOCATION belongs to Crane_Arm rather than to Crane.
    Comparator<String> longestFirst = Comparator.comparing(String::length).reversed();
    types = context.readableTypes().stream().sorted(longestFirst).toList();
  }

  static SelectAst expand(SelectAst select, AnalysisContext context) {
    From first = select.from().get(0);
    if (!(first.source() instanceof SelectAst.Table table && table.name().isKeyword("SCL"))) {
      return select;
    }
    if (select.from().size() > 1 || first.alias() != null) {
      throw first.error("SCL stands for every relation, so it takes no alias and no join.");
    }
    return new DplShortFormExpander(context).rewrite(select, first.at());
  }

  private SelectAst rewrite(SelectAst select, TextPosition at) {
    List<SelectAst.Item> items = select.items().stream().map(this::item).toList();
    for (SelectAst.Item item : items) {
      if (item instanceof Value value && value.alias() != null && !value.alias().is(value.text())) {
        aliases.add(value.alias().text());
      }
    }
    SyntaxNode where = select.where() == null ? null : node(select.where());
    List<SyntaxNode> keys = nodes(select.keys());
    SyntaxNode having = select.having() == null ? null : node(select.having());
    var windows =
        select.windows().stream()
            .map(each -> new SelectAst.Named<>(each.name(), window(each.definition())))
            .toList();
    List<SelectAst.Order> order = order(select.order());
    if (used.isEmpty()) {
      throw at.error("SCL needs a name that points to a type, such as CRANE_LOCATION.");
    }
    List<From> from = new ArrayList<>();
    for (Map.Entry<String, TextPosition> use : used.entrySet()) {
      boolean self = use.getKey().equals(SELF);
      Identifier name = new Identifier(use.getKey(), !self, use.getValue());
      from.add(
          self ? 0 : from.size(),
          new From(new SelectAst.Table(name), null, false, null, name.at()));
    }
    return new SelectAst(
        select.with(),
        items,
        from,
        where,
        keys,
        having,
        windows,
        order,
        select.amounts(),
        select.clauses());
  }

  private SelectAst.Item item(SelectAst.Item item) {
    if (!(item instanceof Value value)) {
      return item;
    }
    Identifier own = value.value() instanceof SyntaxNode.Name name ? name.name() : null;
    Identifier alias = value.alias() == null ? own : value.alias();
    return new Value(node(value.value()), alias, value.text());
  }

  private List<SelectAst.Order> order(List<SelectAst.Order> terms) {
    return terms.stream()
        .map(term -> new SelectAst.Order(node(term.value()), term.descending(), term.nullsFirst()))
        .toList();
  }

  private WindowAst window(WindowAst over) {
    return over instanceof WindowAst.Partitioned window
        ? new WindowAst.Partitioned(
            nodes(window.partition()), order(window.order()), window.frame())
        : over;
  }

  private List<SyntaxNode> nodes(List<SyntaxNode> nodes) {
    return nodes.stream().map(this::node).toList();
  }

  private SyntaxNode node(SyntaxNode node) {
    if (node instanceof SyntaxNode.Operator operator) {
      return new SyntaxNode.Operator(operator.op(), nodes(operator.operands()), node.at());
    }
    if (node instanceof SyntaxNode.Call call) {
      List<SyntaxNode> arguments = nodes(call.arguments());
      return new SyntaxNode.Call(
          call.function(),
          arguments,
          call.star(),
          call.distinct(),
          order(call.order()),
          call.filter() == null ? null : node(call.filter()),
          call.ignoreNulls(),
          call.over() == null ? null : window(call.over()),
          node.at());
    }
    if (node instanceof SyntaxNode.Member member) {
      return new SyntaxNode.Member(
          node(member.value()), node(member.key()), member.dotted(), node.at());
    }
    if (node instanceof SyntaxNode.InQuery in) {
      return new SyntaxNode.InQuery(node(in.value()), in.select(), node.at());
    }
    if (node instanceof SyntaxNode.Name name
        && name.qualifier() != null
        && isColumn(name.qualifier())) {
      var key = new SyntaxNode.Literal(name.name().text(), DplType.TEXT, name.name().at());
      return new SyntaxNode.Member(resolve(name.qualifier()), key, true, node.at());
    }
    if (node instanceof SyntaxNode.Cast cast) {
      return new SyntaxNode.Cast(node(cast.value()), cast.type(), node.at());
    }
    if (node instanceof SyntaxNode.Name name
        && name.qualifier() == null
        && !aliases.contains(name.name().text())) {
      return resolve(name.name());
    }
    return node;
  }

  /** Whether the name before a full stop is TYPE_ITEM or MY_ITEM, rather than a type. */
  private boolean isColumn(Identifier name) {
    return name.text().contains("_")
        && types.stream().noneMatch(name::is)
        && !aliases.contains(name.text());
  }

  private SyntaxNode resolve(Identifier name) {
    if (startsWith(name, MY)) {
      String item = name.text().substring(MY.length());
      String self = context.self();
      boolean whole = self != null && !has(self, item) && has(self, name.text());
      return column(SELF, whole ? name.text() : item, name.at());
    }
    for (String type : types) {
      if (startsWith(name, type + "_")) {
        for (String item : List.of(name.text().substring(type.length() + 1), name.text())) {
          if (has(type, item)) {
            return column(type, item, name.at());
          }
        }
      }
    }
    List<String> known = new ArrayList<>();
    for (String type : types) {
      for (TypeCatalog.Property property : properties(type).values()) {
        known.add((type + "_" + property.name()).toUpperCase(Locale.ROOT));
      }
    }
    String message = "'" + name + "' points to no property. With SCL, write TYPE_ITEM or MY_ITEM.";
    throw context.noSuchType(message, SpellingSuggester.hint(name.text(), known), name);
  }

  private SyntaxNode column(String type, String item, TextPosition at) {
    used.putIfAbsent(type, at);
    return new SyntaxNode.Name(
        new Identifier(type, false, at), new Identifier(item, false, at), at);
  }

  private boolean has(String type, String item) {
    String folded = NameRules.fold(item);
    return Set.of("id", "time", "stale").contains(folded) || properties(type).containsKey(folded);
  }

  private Map<String, TypeCatalog.Property> properties(String type) {
    return properties.computeIfAbsent(type, context.catalog()::properties);
  }

  private static boolean startsWith(Identifier name, String prefix) {
    return name.text().regionMatches(true, 0, prefix, 0, prefix.length());
  }
}
