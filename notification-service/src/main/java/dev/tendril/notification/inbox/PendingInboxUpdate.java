package dev.tendril.notification.inbox;

import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.dens.state.NotificationEntry.Addressee;
import dev.tendril.dens.state.SubscriptionOptions;
import dev.tendril.dens.storage.InboxEvictionPolicy;
import dev.tendril.dens.storage.InboxEvictionRanker;
import dev.tendril.dens.storage.InboxEvictionRanker.InboxItem;
import dev.tendril.dens.storage.InboxEvictionRanker.Ranking;
import dev.tendril.dens.storage.InboxLimits;
import dev.tendril.dens.storage.NotificationPriority;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.model.events.Matches.Reason;
import dev.tendril.notification.subscriptions.SubscriptionSettings;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.subscriptions.NotificationView;
import dev.tendril.subscriptions.SubscriptionState;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.annotation.JsonNaming;

/** Computes in memory how a batch of new notifications changes one inbox, before any write. */
final class PendingInboxUpdate {
  static final String COLUMNS =
      "id, state, reason, sequences, gaps, backlog, site, " + SubscriptionSettings.COLUMNS;

  /** A new row of the table of notifications. */
  @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
  record NotificationRow(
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
      @Nullable Instant expires,
      long sequence,
      boolean waiting,
      boolean purged,
      @Nullable String site,
      @Nullable String entry,
      boolean late) {}

  /** {@code shared} is the replicated entry, if the notification came from an agent. */
  private record Arrival(
      String node, Match match, InboxItem item, @Nullable NotificationEntry shared, boolean late) {}

  private final UUID id;
  private final SubscriptionSettings terms;
  private final Map<String, Long> sequences;
  private final InboxGapTracker gaps;
  private final int backlog;
  private final @Nullable String site;
  private final boolean waiting;
  private final Map<String, Long> latecomers = new HashMap<>();
  private final List<Arrival> arrivals = new ArrayList<>();
  private final List<InboxItem> held = new ArrayList<>();
  private Map<String, Ranking> places = Map.of();
  private long missed;
  private SubscriptionState state;
  private @Nullable String reason;

  PendingInboxUpdate(ResultSet row) throws SQLException {
    id = JdbcColumnConverter.uuid(row, "id");
    terms = SubscriptionSettings.read(row);
    sequences = JsonMappers.TEXT.readValue(row.getString("sequences"), new TypeReference<>() {});
    gaps = new InboxGapTracker(row.getString("gaps"));
    backlog = row.getInt("backlog");
    state = JdbcColumnConverter.constant(row, "state", SubscriptionState.class);
    reason = row.getString("reason");
    site = row.getString("site");
    waiting = true;
  }

  /** An update whose notifications go only into the history. The subscription need not exist. */
  PendingInboxUpdate(Addressee to, ApiCaller owner, String site) {
    id = to.id();
    String self = owner.subject() == null ? null : owner.subject().toString();
    InboxLimits unruled = new InboxLimits(InboxEvictionPolicy.DROP_OLDEST, InboxLimits.MOST, null);
    var options = new SubscriptionOptions(false, false, 0, unruled);
    terms = new SubscriptionSettings(to.owner(), to.service(), self, options, null);
    sequences = new HashMap<>();
    gaps = new InboxGapTracker("{}");
    backlog = 0;
    state = SubscriptionState.ENDED;
    this.site = site;
    waiting = false;
  }

  /** Adds a notification from an agent. The site's replica has already removed duplicates. */
  void adopt(NotificationEntry shared) {
    long sequence = shared.match().sequence();
    boolean late = sequences.merge(shared.node(), sequence, Math::max) > sequence;
    if (late) {
      latecomers.merge(shared.node(), sequence, Math::min);
    }
    // A late notification gets a unique key, so that it cannot supersede a newer one.
    String row = late ? shared.id() : shared.row();
    InboxItem item = new InboxItem(shared.id(), row, shared.kind(), shared.priority());
    arrivals.add(new Arrival(shared.node(), shared.match(), item, shared, false));
  }

  /** For each node (an agent or the hub), the lowest sequence number that arrived out of order. */
  Map<String, Long> latecomers() {
    return latecomers;
  }

  String owner() {
    return terms.owner();
  }

  /** Adds a query match as a notification, unless it is a duplicate or the subscription ended. */
  void offer(String node, Match match) {
    long last = sequences.getOrDefault(node, 0L);
    if (gaps.fill(match.sequence())) {
      add(node, match, true);
      return;
    }
    if (state == SubscriptionState.ENDED || match.sequence() <= last) {
      return;
    }
    missed += match.sequence() - last - 1;
    gaps.skip(last, match.sequence());
    sequences.put(node, match.sequence());
    add(node, match, match.late() != null);
    if (match.kind() == Kind.SUSPENDED) {
      become(SubscriptionState.SUSPENDED, match.message());
    } else if (match.kind() == Kind.RESUMED) {
      become(SubscriptionState.ACTIVE, null);
    } else if (match.kind() == Kind.ENTER && match.late() == null && terms.options().once()) {
      become(SubscriptionState.ENDED, SubscriptionOptions.WARNED_ONCE);
    }
  }

  /** The keys of the query result rows whose waiting notification a new one may supersede. */
  Stream<String> rowsToLookUp() {
    return backlog == 0
        ? Stream.empty()
        : arrivals.stream().map(arrival -> arrival.item().row()).distinct();
  }

  void hold(InboxItem latest) {
    held.add(latest);
  }

  /** Decides which notifications the inbox keeps. Call after {@link #offer} and {@link #hold}. */
  void arrange() {
    List<InboxItem> items = arrivals.stream().map(Arrival::item).toList();
    places = InboxEvictionRanker.arrange(terms.options().storage().policy(), held, items);
  }

  Stream<NotificationRow> rows(Instant now) {
    return arrivals.stream().map(arrival -> row(arrival, now));
  }

  /** The waiting notifications that are superseded but stay, with their lower eviction rank. */
  Stream<Map.Entry<String, Ranking>> overtaken() {
    return held.stream()
        .filter(item -> places.containsKey(item.id()) && !place(item).replaced())
        .map(item -> Map.entry(item.id(), place(item)));
  }

  Stream<String> replaced() {
    return places.entrySet().stream()
        .filter(place -> place.getValue().replaced())
        .map(Map.Entry::getKey);
  }

  /** How far the inbox is over its size limit once replaced notifications are removed. */
  int excess() {
    return backlog + count() - (int) replaced().count() - terms.options().storage().limit();
  }

  UUID id() {
    return id;
  }

  int count() {
    return arrivals.size();
  }

  /** How many matches never arrived, because they were dead-lettered or purged on the way. */
  long missed() {
    return missed;
  }

  SubscriptionState state() {
    return state;
  }

  @Nullable String reason() {
    return reason;
  }

  String sequences() {
    return JsonMappers.TEXT.writeValueAsString(sequences);
  }

  String gaps() {
    return gaps.json();
  }

  /**
   * Queues the match. A late match gets a unique key, so it cannot replace a newer notification.
   */
  private void add(String node, Match match, boolean late) {
    String name = NotificationView.id(id, node, match.sequence());
    String row = late ? name : Objects.requireNonNullElse(match.key(), "");
    int priority = NotificationPriority.of(match.row(), terms.options().priority());
    InboxItem item = new InboxItem(name, row, match.kind(), priority);
    arrivals.add(new Arrival(node, match, item, null, late));
  }

  private void become(SubscriptionState next, @Nullable String why) {
    state = next;
    reason = why;
  }

  private Ranking place(InboxItem item) {
    return Objects.requireNonNull(places.get(item.id()));
  }

  private NotificationRow row(Arrival arrival, Instant now) {
    Match match = arrival.match();
    InboxItem item = arrival.item();
    Ranking place = place(item);
    NotificationEntry shared = arrival.shared();
    return new NotificationRow(
        item.id(),
        id,
        arrival.node(),
        place.kind(),
        match.reason(),
        match.message(),
        match.time(),
        match.subjects(),
        match.involved(),
        Stream.concat(match.involved().stream().map(ApiCaller::ownerOf), Stream.of(terms.owner()))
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
        // What late readings show is history, so a full inbox drops it before any live warning.
        match.late() == null ? place.worth() : 0,
        place.latest(),
        terms.options().storage().expiry(now),
        match.sequence(),
        waiting,
        shared != null && shared.fate().scrubbed(),
        site,
        shared == null ? null : shared.key(),
        arrival.late());
  }
}
