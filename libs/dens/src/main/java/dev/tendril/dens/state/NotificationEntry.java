package dev.tendril.dens.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tendril.dens.storage.NotificationPriority;
import dev.tendril.model.NameRules;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.model.events.Matches.Reason;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A replicated notification. It has all that the hub records, as its subscription may be gone.
 *
 * @param node the name of the node that detected it
 * @param match its sequence increases with each notification from that node, possibly with gaps
 * @param after the notifications that must precede this one in the inbox
 * @param purge the number of the last purge of its owner or subjects that the node knew of
 */
public record NotificationEntry(
    ReplicaEntryId dot,
    String id,
    Addressee to,
    String node,
    Match match,
    int priority,
    List<ReplicaEntryId> after,
    long purge,
    DeliveryState fate)
    implements ReplicaEntry.NodeIssued {
  /** The subscription that a notification is for. */
  public record Addressee(UUID id, ReplicaEntryId dot, String owner, @Nullable String service) {
    public Addressee {
      requireNonNull(id);
      requireNonNull(dot);
      NameRules.text("An owner", owner);
      ReplicaFieldValidator.text(service);
    }

    public static Addressee of(SubscriptionEntry subscription) {
      String service = subscription.watch().service();
      return new Addressee(subscription.id(), subscription.dot(), subscription.owner(), service);
    }
  }

  public NotificationEntry {
    requireNonNull(dot);
    requireNonNull(to);
    requireNonNull(match.kind());
    NameRules.label("A notification's id", id);
    NameRules.label("A node's name", node);
    NotificationPriority.checked(priority);
    ReplicaFieldValidator.time(match.time());
    Stream.of(match.message(), match.key(), match.row(), match.params())
        .forEach(ReplicaFieldValidator::text);
    match.subjects().forEach(subject -> NameRules.text("A subject", subject));
    match.involved().forEach(Objects::requireNonNull);
    after = List.copyOf(after);
    if (fate.scrubbed()) {
      match = scrub(match, fate.waiting());
    } else if (fate.erased()) {
      match = match.withoutRow();
    }
  }

  /** The id of a notification that an agent raised. It has no full stop, as webhooks forbid it. */
  public static String id(UUID subscription, ReplicaEntryId dot) {
    return idPrefix(subscription) + dot.origin() + "_" + dot.serial();
  }

  /** The start of the id of each of a subscription's notifications, whichever node raised it. */
  public static String idPrefix(UUID subscription) {
    return subscription + "_";
  }

  /** The kind to deliver. An update that replaced a new match (ENTER) is delivered as ENTER. */
  public Kind kind() {
    return fate.announced() ? Kind.ENTER : match.kind();
  }

  /**
   * The key shared by notifications that may replace one another. It includes the node: two
   * replicas may order different nodes' notifications differently, and each remove a different one.
   */
  public String row() {
    return node + " " + requireNonNullElse(match.key(), "");
  }

  public NotificationEntry with(DeliveryState news) {
    return new NotificationEntry(dot, id, to, node, match, priority, after, purge, fate.join(news));
  }

  @Override
  public boolean over() {
    return !fate.waiting();
  }

  @Override
  public String version() {
    return fate.version();
  }

  @Override
  public NotificationEntry join(ReplicaEntry other) {
    return with(((NotificationEntry) other).fate);
  }

  @Override
  public int branch() {
    return ReplicaDigest.branchOf(to.id());
  }

  @Override
  public int weight() {
    return 400 + length(match.row()) + length(match.params()) + length(match.message());
  }

  private static int length(@Nullable String text) {
    return text == null ? 0 : text.length();
  }

  /** Drops purged data. A waiting all-clear keeps its subject ids, so apps can end the alarm. */
  private static Match scrub(Match match, boolean waiting) {
    return new Match(
        match.subscription(),
        match.sequence(),
        match.kind(),
        match.kind() == Kind.EXIT ? Reason.REMOVED : null,
        null,
        match.time(),
        waiting ? match.subjects() : List.of(),
        waiting ? match.involved() : List.of(),
        match.key(),
        null,
        match.version(),
        null);
  }
}
