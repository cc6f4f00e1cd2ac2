package dev.tendril.dpl.analysis;

import static java.util.stream.Collectors.joining;

import dev.tendril.dpl.plan.Expr;
import dev.tendril.dpl.syntax.Identifier;
import dev.tendril.dpl.syntax.SelectAst;
import dev.tendril.dpl.syntax.SpellingSuggester;
import dev.tendril.dpl.syntax.SyntaxNode;
import dev.tendril.dpl.syntax.TextPosition;
import dev.tendril.model.NameRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The relations, and the queries named by WITH, that a name can refer to at one point of a query.
 */
final class RelationScope {
  private final @Nullable RelationScope outer;
  private final List<RelationFieldTracker> sources = new ArrayList<>();
  private final SelectAst.@Nullable Named<SelectAst> named;
  private boolean used;

  RelationScope(@Nullable RelationScope outer) {
    this(outer, null);
  }

  /** A scope that adds one entry of WITH. */
  RelationScope(@Nullable RelationScope outer, SelectAst.@Nullable Named<SelectAst> named) {
    this.outer = outer;
    this.named = named;
  }

  @Nullable RelationScope outer() {
    return outer;
  }

  /** The nearest scope whose entry of WITH has this name; null if there is none. */
  @Nullable RelationScope declaring(Identifier name) {
    if (named != null && name.is(named.name().text())) {
      return this;
    }
    return outer == null ? null : outer.declaring(name);
  }

  /** Returns the query of this scope's entry of WITH, and notes that it is used. */
  SelectAst useQuery() {
    used = true;
    return Objects.requireNonNull(named).definition();
  }

  boolean isUsed() {
    return used;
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

  boolean hasAlias(Identifier alias) {
    return visible().anyMatch(source -> alias.is(source.alias()));
  }

  /** Like {@link #offers}, but also true beside a relation whose properties are unknown. */
  boolean mayOffer(Identifier name) {
    return offers(name) || visible().anyMatch(RelationFieldTracker::acceptsAnyName);
  }

  /** Whether any visible relation has a known property of this name. */
  boolean offers(Identifier name) {
    return visible().anyMatch(source -> source.offers(name.text()));
  }

  Expr.Column column(SyntaxNode.Name node) {
    Identifier name = node.name();
    RelationFieldTracker source = node.qualifier() == null ? owner(name) : source(node.qualifier());
    if (!source.acceptsAnyName()
        && !source.offers(name.text())
        && !source.isSourceColumn(name.text())) {
      throw source.unknownProperty(name);
    }
    return source.column(name.text());
  }

  private RelationFieldTracker owner(Identifier name) {
    boolean offered = offers(name);
    Predicate<RelationFieldTracker> has =
        source -> offered ? source.offers(name.text()) : source.isSourceColumn(name.text());
    List<RelationFieldTracker> owners = sources.stream().filter(has).toList();
    if (owners.size() > 1) {
      String choices =
          owners.stream().map(owner -> owner.alias() + "." + name).collect(joining(" or "));
      throw name.error("'%s' is ambiguous. Write %s.".formatted(name, choices));
    }
    if (owners.size() == 1) {
      return owners.get(0);
    }
    if (outer != null && outer.visible().anyMatch(has)) {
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
    return Stream.iterate(this, Objects::nonNull, scope -> scope.outer)
        .flatMap(scope -> scope.sources.stream());
  }
}
