package dev.tendril.notification.inbox;

import dev.tendril.dens.api.NotificationView;
import dev.tendril.dens.api.State;
import dev.tendril.dens.storage.Priority;
import dev.tendril.dens.storage.Shelf;
import dev.tendril.dens.storage.Shelf.Item;
import dev.tendril.dens.storage.Shelf.Place;
import dev.tendril.model.Caller;
import dev.tendril.model.Json;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.model.events.Matches.Reason;
import dev.tendril.notification.Columns;
import dev.tendril.notification.subscriptions.Terms;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.annotation.JsonNaming;

/** What one group of messages brings to one inbox, worked out before anything is written. */
final class Arrivals {
  static final String COLUMNS = "id, state, reason, sequences, backlog, " + Terms.COLUMNS;

  /** A new row of the table of notifications. */
  @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
  record Row(
      String id,
      UUID subscription,
      String node,
      Kind kind,
      @Nullable Reason reason,
      @Nullable String message,
      Instant time,
      List<String> subjects,
      List<SubjectId> involved,
      List<String> about,
      String rowKey,
      @Nullable String rowJson,
      int priority,
      String subscriber,
      @Nullable String service,
      @Nullable Integer version,
      @Nullable String params,
      Instant stored,
      int worth,
      boolean latest,
      @Nullable Instant expires) {}

  private record Arrival(String node, Match match, Item item) {}

  private final UUID id;
  private final Terms terms;
  private final Map<String, Long> sequences;
  private final int backlog;
  private final List<Arrival> arrivals = new ArrayList<>();
  private final List<Item> held = new ArrayList<>();
  private Map<String, Place> places = Map.of();
  private long missed;
  private State state;
  private @Nullable String reason;

  Arrivals(ResultSet row) throws SQLException {
    id = Columns.uuid(row, "id");
    terms = Terms.read(row);
    sequences = Json.TEXT.readValue(row.getString("sequences"), new TypeReference<>() {});
    backlog = row.getInt("backlog");
    state = Columns.constant(row, "state", State.class);
    reason = row.getString("reason");
  }

  /** Takes the match, unless it is a repeat or the subscription is over. */
  void offer(String node, Match match) {
    long last = sequences.getOrDefault(node, 0L);
    if (state == State.ENDED || match.sequence() <= last) {
      return;
    }
    missed += match.sequence() - last - 1;
    sequences.put(node, match.sequence());
    Item item =
        new Item(
            NotificationView.id(id, node, match.sequence()),
            Objects.requireNonNullElse(match.key(), ""),
            match.kind(),
            Priority.of(match.row(), terms.priority()));
    arrivals.add(new Arrival(node, match, item));
    if (match.kind() == Kind.SUSPENDED) {
      become(State.SUSPENDED, match.message());
    } else if (match.kind() == Kind.RESUMED) {
      become(State.ACTIVE, null);
    } else if (match.kind() == Kind.ENTER && terms.once()) {
      become(State.ENDED, "It was to warn once, and it has.");
    }
  }

  /** The rows about which something that an arrival moves may be waiting. */
  Stream<String> rowsToLookUp() {
    return backlog == 0
        ? Stream.empty()
        : arrivals.stream().map(arrival -> arrival.item().row()).distinct();
  }

  void hold(Item latest) {
    held.add(latest);
  }

  /** Applies the storage policy, once all is offered and held. */
  void arrange() {
    List<Item> items = arrivals.stream().map(Arrival::item).toList();
    places = Shelf.arrange(terms.storage().policy(), held, items);
  }

  Stream<Row> rows(Instant now) {
    return arrivals.stream().map(arrival -> row(arrival, now));
  }

  /** What was waiting already and stays, but has lost worth. */
  Stream<Map.Entry<String, Place>> overtaken() {
    return held.stream()
        .filter(item -> places.containsKey(item.id()) && !place(item).replaced())
        .map(item -> Map.entry(item.id(), place(item)));
  }

  Stream<String> replaced() {
    return places.entrySet().stream()
        .filter(place -> place.getValue().replaced())
        .map(Map.Entry::getKey);
  }

  /** How many are over the limit once the replaced have gone. */
  int excess() {
    return backlog + count() - (int) replaced().count() - terms.storage().limit();
  }

  UUID id() {
    return id;
  }

  int count() {
    return arrivals.size();
  }

  /** Gaps in the sequence: what became a dead letter on the way, or was purged there. */
  long missed() {
    return missed;
  }

  State state() {
    return state;
  }

  @Nullable String reason() {
    return reason;
  }

  String sequences() {
    return Json.TEXT.writeValueAsString(sequences);
  }

  private void become(State next, @Nullable String why) {
    state = next;
    reason = why;
  }

  private Place place(Item item) {
    return Objects.requireNonNull(places.get(item.id()));
  }

  private Row row(Arrival arrival, Instant now) {
    Match match = arrival.match();
    Item item = arrival.item();
    Place place = place(item);
    return new Row(
        item.id(),
        id,
        arrival.node(),
        place.kind(),
        match.reason(),
        match.message(),
        match.time(),
        match.subjects(),
        match.involved(),
        Stream.concat(match.involved().stream().map(Caller::ownerOf), Stream.of(terms.owner()))
            .distinct()
            .toList(),
        item.row(),
        match.row(),
        item.priority(),
        terms.subscriber(),
        terms.service(),
        match.version(),
        match.params(),
        now,
        place.worth(),
        place.latest(),
        terms.storage().expiry(now));
  }
}
