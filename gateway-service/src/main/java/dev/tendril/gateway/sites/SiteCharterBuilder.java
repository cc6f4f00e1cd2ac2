package dev.tendril.gateway.sites;

import dev.tendril.model.ApiCaller;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.SiteCharter;
import dev.tendril.model.SiteSubjectFacts;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.clients.FilterServiceClient;
import dev.tendril.platform.clients.IngestServiceClient;
import dev.tendril.platform.clients.LifelogServiceClient;
import dev.tendril.platform.clients.QueryServiceClient;
import dev.tendril.platform.clients.QueryServiceClient.ServiceWithTypes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Builds a site's charter: the keys and definitions that its agents need to work offline. */
@Component
final class SiteCharterBuilder {
  private record Definitions(
      TypeCatalog catalog,
      List<ReadingSource> sources,
      Map<String, String> algorithms,
      List<ServiceWithTypes> services,
      long since) {}

  private final SiteEnrolmentService sites;
  private final IngestServiceClient ingest;
  private final LifelogServiceClient lifelog;
  private final QueryServiceClient query;
  private final FilterQueryCache algorithms;
  private final SiteFactsCache facts;

  private volatile @Nullable Definitions last;

  SiteCharterBuilder(
      SiteEnrolmentService sites,
      IngestServiceClient ingest,
      FilterServiceClient filter,
      LifelogServiceClient lifelog,
      QueryServiceClient query) {
    this.sites = sites;
    this.ingest = ingest;
    this.lifelog = lifelog;
    this.query = query;
    algorithms = new FilterQueryCache(filter);
    facts = new SiteFactsCache(query);
  }

  /** Builds the charter with current keys, and definitions cached for up to {@code maxAge}. */
  SiteCharter of(String site, Duration maxAge) {
    Definitions all = definitions(maxAge);
    SiteSubjectFacts known = facts.of(site, maxAge, () -> select(site, all));
    return sites.withEdition(site, () -> select(site, all).with(known));
  }

  private SiteCharter select(String site, Definitions all) {
    Map<String, ApiCaller> keys = sites.keys(site);
    List<ReadingSource> sources =
        all.sources().stream()
            .filter(source -> keys.values().stream().anyMatch(key -> key.mayWrite(source.name())))
            .toList();
    Map<String, String> queries = new TreeMap<>(all.algorithms());
    queries.keySet().retainAll(sources.stream().map(ReadingSource::name).toList());
    Predicate<String> granted = name -> keys.values().stream().anyMatch(key -> key.mayUse(name));
    List<ServiceWithTypes> services =
        all.services().stream()
            .filter(offered -> granted.test(offered.service().path("name").asString()))
            .toList();
    List<String> types = new ArrayList<>(sources.stream().map(ReadingSource::type).toList());
    services.forEach(offered -> types.addAll(offered.types()));
    for (ApiCaller key : keys.values()) {
      Optional.ofNullable(key.subject()).map(SubjectId::type).ifPresent(types::add);
      all.catalog().types().stream()
          .map(SubjectType::name)
          .filter(type -> key.mayRead(type, all.catalog()))
          .forEach(types::add);
    }
    return new SiteCharter(
        0,
        keys,
        sites.agents(site),
        sites.revoked(site),
        withRelatedTypes(types, all.catalog()),
        sources,
        queries,
        services.stream().map(ServiceWithTypes::service).toList(),
        null);
  }

  /** Returns a catalog of these types with all their supertypes and subtypes. */
  private static TypeCatalog withRelatedTypes(List<String> types, TypeCatalog all) {
    return new TypeCatalog(
        types.stream()
            .distinct()
            .flatMap(type -> Stream.concat(all.lineage(type).stream(), all.family(type).stream()))
            .toList());
  }

  private Definitions definitions(Duration maxAge) {
    Definitions copy = last;
    long now = System.nanoTime();
    if (copy != null && now - copy.since() < maxAge.toNanos()) {
      return copy;
    }
    try {
      List<ReadingSource> sources = ingest.sources();
      var read =
          new Definitions(
              lifelog.catalog(), sources, algorithms.of(sources), query.services(), now);
      last = read;
      return read;
    } catch (OutageException e) {
      // Use the stale copy: key revocations must reach agents even while a service is down.
      if (copy == null) {
        throw e;
      }
      return copy;
    }
  }
}
