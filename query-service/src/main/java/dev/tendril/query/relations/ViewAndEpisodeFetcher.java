package dev.tendril.query.relations;

import dev.tendril.api.ApiException;
import dev.tendril.dpl.analysis.StoredDefinitions;
import dev.tendril.model.EpochMicros;
import dev.tendril.platform.clients.NotificationServiceClient;
import dev.tendril.platform.clients.NotificationServiceClient.Episode;
import dev.tendril.platform.clients.NotificationServiceClient.EpisodeCursor;
import dev.tendril.platform.clients.NotificationServiceClient.EpisodePage;
import dev.tendril.platform.clients.NotificationServiceClient.EpisodeRequest;
import dev.tendril.platform.clients.ViewServiceClient;
import dev.tendril.platform.clients.ViewServiceClient.FilledView;
import dev.tendril.platform.clients.ViewServiceClient.ViewRowPage;
import dev.tendril.query.services.DplServiceCatalog;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Component;

/** Reads views and episodes a page at a time, through the APIs of the services that keep them. */
@Component
final class ViewAndEpisodeFetcher implements StoredDefinitions {
  private final DplServiceCatalog services;
  private final ObjectProvider<ViewServiceClient> views;
  private final ObjectProvider<NotificationServiceClient> record;

  ViewAndEpisodeFetcher(
      DplServiceCatalog services,
      ObjectProvider<ViewServiceClient> views,
      ObjectProvider<NotificationServiceClient> record) {
    this.services = services;
    this.views = views;
    this.record = record;
  }

  @Override
  public Optional<ViewSource> view(String name) {
    try {
      FilledView view = views.getObject().view(name);
      return Optional.of(
          new ViewSource(
              view.query(), view.types(), (from, to, rows) -> viewRows(name, view, rows)));
    } catch (ApiException e) {
      if (e.status() == 404) {
        return Optional.empty();
      }
      throw e;
    }
  }

  @Override
  public Optional<EpisodeSource> service(String name) {
    return services
        .find(name)
        .map(
            service ->
                new EpisodeSource(
                    service.query(),
                    service.types(),
                    (from, to, rows) -> episodes(name, from, to, rows)));
  }

  private void viewRows(String name, FilledView planned, Consumer<Map<String, Object>> rows) {
    UUID after = null;
    do {
      ViewRowPage page = views.getObject().viewRows(name, after);
      // The columns and the caller's grants were checked against the planned definition.
      if (!page.view().equals(planned)) {
        throw ApiException.conflict(
            "View '%s' changed while it was read. Try again.".formatted(name));
      }
      page.rows().forEach(rows);
      after = page.next();
    } while (after != null);
  }

  private void episodes(
      String service, Instant from, Instant to, Consumer<Map<String, Object>> rows) {
    EpisodeCursor cursor = null;
    do {
      EpisodePage page = record.getObject().episodes(new EpisodeRequest(service, from, to, cursor));
      page.episodes().forEach(episode -> rows.accept(columns(episode)));
      cursor = page.next();
    } while (cursor != null);
  }

  /** The episode's own columns hide those of its row, which hide the extremes. */
  private static Map<String, Object> columns(Episode episode) {
    Map<String, Object> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    episode.least().forEach((name, value) -> columns.put(LEAST + name, value));
    episode.greatest().forEach((name, value) -> columns.put(GREATEST + name, value));
    columns.putAll(episode.row());
    Instant ended = episode.ended();
    columns.put("subscriber", episode.subscriber());
    columns.put("subjects", episode.subjects());
    columns.put("started", episode.started());
    columns.compute("ended", (name, hidden) -> ended);
    columns.compute(
        "duration",
        (name, hidden) ->
            ended == null
                ? null
                : (EpochMicros.of(ended) - EpochMicros.of(episode.started())) / 1e6);
    columns.compute("acknowledged", (name, hidden) -> episode.acknowledged());
    return columns;
  }
}
