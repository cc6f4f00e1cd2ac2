package dev.tendril.dpl.analysis;

import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.RowFetcher;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the views and services (named queries) that VIEW and EPISODES name. It checks no grant. */
public interface StoredDefinitions {
  /** The prefix of the column of EPISODES that has a number column's least value. */
  String LEAST = "min_";

  String GREATEST = "max_";

  /** A view's query, the types whose readings are in its rows, and those rows. */
  record ViewSource(String query, List<String> types, RowFetcher rows) {}

  /** A service's query, the types of its parameters, and its episodes. */
  record EpisodeSource(String query, Map<String, DplType> parameters, RowFetcher episodes) {}

  Optional<ViewSource> view(String name);

  Optional<EpisodeSource> service(String name);
}
