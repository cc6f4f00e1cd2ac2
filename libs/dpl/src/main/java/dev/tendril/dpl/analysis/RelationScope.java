package dev.tendril.dpl.analysis;

import static java.util.stream.Collectors.joining;

import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.syntax.Identifier;
import dev.tendril.dpl.syntax.SpellingSuggester;
import dev.tendril.dpl.syntax.SyntaxNode;
import dev.tendril.dpl.syntax.TextPosition;
import dev.tendril.model.NameRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The relations that a name can refer to at one point of a query. */
final class RelationScope {
  private final @Nullable RelationScope outer;
  private final List<RelationFieldTracker> sources = new ArrayList<>();

  RelationScope(@Nullable RelationScope outer) {
    this.outer = outer;
  }

  void add(RelationFieldTracker source, TextPosition at) {
    if (sources.stream().anyMatch(other -> other.alias().equalsIgnoreCase(source.alias()))) {
      String alias = NameRules.excerpt(source.alias());
      throw at.error("Two relations are called '" + alias + "'. Give each an alias of its own.");
    }
    sources.add(source);
  }

  List<RelationFieldTracker> sources() {
    return sources;
  }

  RelationFieldTracker source(Identifier alias) {
    for (RelationFieldTracker source : visible().toList()) {
      if (alias.is(source.alias())) {
        return source;
      }
    }
    String aliases = visible().map(RelationFieldTracker::alias).collect(joining(" or "));
    throw alias.error("No relation is called '%s'. Use %s.".formatted(alias, aliases));
  }

  /** Whether any visible relation has a known property of this name. */
  boolean offers(Identifier name) {
    return visible().anyMatch(source -> source.offers(name.text()));
  }

  Expr.Column column(SyntaxNode.Name node) {
    Identifier name = node.name();
    RelationFieldTracker source = node.qualifier() == null ? owner(name) : source(node.qualifier());
    if (!source.acceptsAnyName() && !source.offers(name.text())) {
      throw source.unknownProperty(name);
    }
    return source.column(name.text());
  }

  private RelationFieldTracker owner(Identifier name) {
    List<RelationFieldTracker> owners =
        sources.stream().filter(source -> source.offers(name.text())).toList();
    if (owners.size() > 1) {
      String choices =
          owners.stream().map(owner -> owner.alias() + "." + name).collect(joining(" or "));
      throw name.error("'%s' is ambiguous. Write %s.".formatted(name, choices));
    }
    if (owners.size() == 1) {
      return owners.get(0);
    }
    if (outer != null && outer.offers(name)) {
      return outer.owner(name);
    }
    Optional<RelationFieldTracker> open =
        visible().filter(RelationFieldTracker::acceptsAnyName).findFirst();
    if (open.isPresent() || visible().count() == 1) {
      return open.orElse(sources.get(0));
    }
    List<String> names = visible().flatMap(source -> source.names().stream()).toList();
    String hint = SpellingSuggester.hint(name.text(), names);
    throw name.error("No relation has a property '%s'.%s".formatted(name, hint));
  }

  private Stream<RelationFieldTracker> visible() {
    return Stream.concat(sources.stream(), outer == null ? Stream.empty() : outer.visible());
  }
}
