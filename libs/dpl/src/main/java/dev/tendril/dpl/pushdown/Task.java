package dev.tendril.dpl.pushdown;

import dev.tendril.dpl.Dpl;
import dev.tendril.dpl.analysis.Context;
import dev.tendril.dpl.plan.Plan;
import dev.tendril.dpl.plan.Type;
import dev.tendril.model.Catalog;
import dev.tendril.model.SubjectType;
import dev.tendril.model.marks.Disc;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which readings a watchdog wants of one agent, for one of its relations.
 *
 * @param filter null if it wants them whatever their values
 * @param item the point that must lie in one of the regions; null if they may be anywhere
 * @param period the shortest {@code EVERY} among its subscribers; see {@link Share#thins}
 * @param linger how long it wants readings after the last that could match, for {@code CLEAR AFTER}
 */
public record Task(
    String id,
    List<String> sources,
    Query query,
    @Nullable Filter filter,
    @Nullable String item,
    List<Disc> regions,
    @Nullable Duration period,
    Duration linger) {

  /** A standing query, with what it takes to compile it away from the hub. */
  public record Query(String text, Scope scope) {
    Plan compile() {
      return Dpl.standing(
          text,
          Context.of(new Catalog(scope.types()))
              .withSelf(scope.self())
              .declaring(scope.parameters()));
    }
  }

  /**
   * What the names in a query refer to.
   *
   * @param relation the place in {@code FROM} of the relation that the task is for
   * @param type that relation's
   */
  public record Scope(
      int relation,
      @Nullable String type,
      @Nullable String self,
      Map<String, Type> parameters,
      List<SubjectType> types) {}

  /**
   * The values of the parameters in the relation's own conditions.
   *
   * @param key what the hub makes of them, by which an agent sees that it has understood
   */
  public record Filter(String key, Map<String, Object> params) {}

  /** With more regions, if it goes by place at all. */
  Task alsoIn(Collection<Disc> more) {
    return item == null
        ? this
        : given(sources, Stream.concat(regions.stream(), more.stream()).toList());
  }

  Task given(List<String> to, List<Disc> near) {
    return new Task(id, to, query, filter, item, near, period, linger);
  }
}
