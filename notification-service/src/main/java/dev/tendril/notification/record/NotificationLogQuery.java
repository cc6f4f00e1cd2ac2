package dev.tendril.notification.record;

import static dev.tendril.platform.JdbcColumnConverter.timestamp;

import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.platform.JdbcColumnConverter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Builds and runs a filtered query of all notifications, by time. A null filter is ignored. */
final class NotificationLogQuery {
  /** A paging position: the last entry returned. */
  record Cursor(Instant time, long serial) {
    static Cursor of(NotificationLogEntry entry) {
      return new Cursor(entry.notification().time(), entry.serial());
    }

    static Cursor parse(String text) {
      String[] parts = text.split(" ", 2);
      return new Cursor(Instant.parse(parts[0]), Long.parseLong(parts[1]));
    }

    @Override
    public String toString() {
      return time + " " + serial;
    }
  }

  private static final int CHUNK = 2_000;
  private static final String LAST_CHARACTER = Character.toString(Character.MAX_CODE_POINT);

  private final JdbcClient db;
  private final StringBuilder conditions = new StringBuilder("NOT purged");
  private final List<Object> values = new ArrayList<>();

  /** {@code subject} selects notifications to or about that subject. {@code to} is exclusive. */
  NotificationLogQuery(
      JdbcClient db,
      @Nullable String service,
      @Nullable String subject,
      @Nullable UUID subscription,
      @Nullable String kind,
      @Nullable Instant from,
      @Nullable Instant to) {
    this.db = db;
    where("service = ?", service, name -> NameRules.definition("service", name));
    where("about @> ARRAY[?::text]", subject, name -> ApiCaller.ownerOf(SubjectId.parse(name)));
    where("id > ?", subscription, NotificationEntry::idPrefix);
    where("id < ?", subscription, id -> NotificationEntry.idPrefix(id) + LAST_CHARACTER);
    where("kind = ?", kind, NotificationLogQuery::knownKind);
    if (from != null && to != null && from.isAfter(to)) {
      throw new BadInputException("'from' is later than 'to'.");
    }
    where("time >= ?", from, JdbcColumnConverter::timestamp);
    where("time < ?", to, JdbcColumnConverter::timestamp);
  }

  List<NotificationLogEntry> read(@Nullable Cursor after, int most) {
    String beyond = after == null ? "" : " AND (time, serial) > (?, ?)";
    String sql = "SELECT * FROM notifications WHERE %s%s ORDER BY time, serial LIMIT %d";
    return db.sql(sql.formatted(conditions, beyond, most))
        .params(values)
        .params(after == null ? List.of() : List.of(timestamp(after.time()), after.serial()))
        .query((row, index) -> NotificationLogEntry.read(row))
        .list();
  }

  /** All matches, fetched in chunks so that a slow client holds no database connection. */
  Iterable<NotificationLogEntry> whole() {
    return () ->
        Stream.iterate(
                read(null, CHUNK),
                chunk -> !chunk.isEmpty(),
                chunk -> read(Cursor.of(chunk.get(chunk.size() - 1)), CHUNK))
            .flatMap(List::stream)
            .iterator();
  }

  private <T> void where(String condition, @Nullable T filter, Function<T, Object> toValue) {
    if (filter != null) {
      conditions.append(" AND ").append(condition);
      values.add(toValue.apply(filter));
    }
  }

  private static String knownKind(String kind) {
    List<String> kinds = Arrays.stream(Kind.values()).map(Kind::toString).toList();
    if (!kinds.contains(NameRules.fold(kind))) {
      throw new BadInputException(
          "'%s' is not a kind of notification. Use one of %s."
              .formatted(NameRules.excerpt(kind), String.join(", ", kinds)));
    }
    return NameRules.fold(kind);
  }
}
