package dev.tendril.dpl.pushdown;

import dev.tendril.dpl.plan.Plan;
import dev.tendril.dpl.plan.Proximity;
import dev.tendril.dpl.plan.Relation;
import dev.tendril.model.Catalog;
import dev.tendril.model.Source;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What agents do for one relation of a plan.
 *
 * @param sources those of its type whose readings may be held back
 * @param everything whether they send every reading, whatever its filter says
 * @param near the condition for which they are given regions
 */
public record Role(
    Share share, List<String> sources, boolean everything, @Nullable Proximity near) {
  /**
   * One for each relation. Of a join by distance only one side gets regions, for they are drawn
   * around the positions of the other, which must therefore keep coming.
   */
  public static List<Role> of(Plan plan, Catalog catalog, List<Source> sources) {
    List<Role> roles = new ArrayList<>();
    int placed = -1;
    for (int side = 0; side < plan.relations().size(); side++) {
      Share share = new Share(plan, side);
      List<String> own =
          sources.stream()
              .filter(source -> source.mayBeHeldBack())
              .filter(source -> covers(share.relation(), source.type(), catalog))
              .map(Source::name)
              .toList();
      roles.add(new Role(share, own, share.needsEverything(), null));
      if (share.proximity().isPresent()
          && (placed < 0 || !own.isEmpty() || roles.get(placed).sources.isEmpty())) {
        placed = side;
      }
    }
    if (placed >= 0) {
      Role one = roles.get(placed);
      Role other = roles.get(1 - placed);
      roles.set(
          placed, new Role(one.share, one.sources, false, one.share.proximity().orElseThrow()));
      roles.set(1 - placed, new Role(other.share, other.sources, true, null));
    }
    return roles;
  }

  static boolean covers(Relation relation, String type, Catalog catalog) {
    return relation.type() != null && catalog.isA(type, relation.type());
  }
}
