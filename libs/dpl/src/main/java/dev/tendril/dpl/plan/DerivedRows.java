package dev.tendril.dpl.plan;

import java.util.List;

/** The rows of a relation that Java works out or fetches before a one-off query's SQL runs. */
public sealed interface DerivedRows {
  /** The relation's name in DPL. */
  String function();

  /** The subject types whose data the rows may hold, besides the relation's own type. */
  List<String> types();

  /**
   * STOPS, or else TRIPS. The radius and the duration are constants or parameters.
   *
   * @param position the property that holds a subject's position
   */
  record StopsOrTrips(boolean stops, String position, Expr radius, Expr duration)
      implements DerivedRows {
    @Override
    public String function() {
      return stops ? "STOPS" : "TRIPS";
    }

    @Override
    public List<String> types() {
      return List.of();
    }
  }

  /** VISITS. {@code area} is the property that holds a zone's polygon. */
  record Visits(String position, String zoneType, String area) implements DerivedRows {
    @Override
    public String function() {
      return "VISITS";
    }

    @Override
    public List<String> types() {
      return List.of(zoneType);
    }
  }

  /** EPISODES or VIEW, whose rows another of the hub's services keeps under a name. */
  record Fetched(String function, String name, List<String> types, RowFetcher fetcher)
      implements DerivedRows {}
}
