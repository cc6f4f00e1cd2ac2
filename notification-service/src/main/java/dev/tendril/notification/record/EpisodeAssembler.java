package dev.tendril.notification.record;

import com.google.common.collect.Comparators;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.platform.clients.NotificationServiceClient.Episode;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Joins the notifications about one result row of one subscription into episodes. */
final class EpisodeAssembler {
  /**
   * An enter, an update, or the exit or unknown that ends them. {@code row} is empty if it was
   * erased.
   */
  record Notified(
      Kind kind,
      boolean late,
      Instant time,
      String subscriber,
      List<String> subjects,
      Map<String, Object> row,
      @Nullable Instant acknowledged) {}

  private static final class OpenEpisode {
    private final Notified enter;
    private final Map<String, Double> least = new HashMap<>();
    private final Map<String, Double> greatest = new HashMap<>();
    private @Nullable Instant acknowledged;

    OpenEpisode(Notified enter) {
      this.enter = enter;
    }

    void include(Notified notified) {
      notified.row().forEach(this::include);
      Instant time = notified.acknowledged();
      if (time != null && (acknowledged == null || time.isBefore(acknowledged))) {
        acknowledged = time;
      }
    }

    private void include(String column, @Nullable Object value) {
      if (value instanceof Number number) {
        least.merge(column, number.doubleValue(), Math::min);
        greatest.merge(column, number.doubleValue(), Math::max);
      }
    }

    Episode until(@Nullable Instant exit) {
      Instant ended = exit == null ? null : Comparators.max(exit, enter.time());
      return new Episode(
          enter.subscriber(),
          enter.subjects(),
          enter.time(),
          ended,
          acknowledged,
          enter.row(),
          least,
          greatest);
    }
  }

  private final Consumer<Episode> episodes;

  /** By whether the enter was late, since a late episode may lie within one that was heard live. */
  private final Map<Boolean, OpenEpisode> open = new TreeMap<>();

  EpisodeAssembler(Consumer<Episode> episodes) {
    this.episodes = episodes;
  }

  /** Takes them in order. An enter that repeats a warning, as at a handover, starts no episode. */
  void add(Notified notified) {
    boolean late = notified.late();
    if (notified.kind() == Kind.ENTER) {
      open.computeIfAbsent(late, key -> new OpenEpisode(notified));
    }
    // A replayed dead letter is late, though the rest of its episode is not.
    boolean key = open.containsKey(late) ? late : !late;
    OpenEpisode episode = open.get(key);
    if (episode != null && (notified.kind() == Kind.EXIT || notified.kind() == Kind.UNKNOWN)) {
      open.remove(key);
      episodes.accept(episode.until(notified.time()));
    } else if (episode != null) {
      episode.include(notified);
    }
  }

  /** Gives those that have not ended, and is then ready for another result row. */
  void finish() {
    open.values().forEach(episode -> episodes.accept(episode.until(null)));
    open.clear();
  }
}
