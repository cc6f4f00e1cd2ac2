package dev.tendril.agent.watchdogs;

import com.google.common.collect.Lists;
import dev.tendril.agent.outbox.Purges;
import dev.tendril.agent.pipeline.Stage;
import dev.tendril.agent.site.Rules;
import dev.tendril.agent.store.Sql;
import dev.tendril.agent.store.Store;
import dev.tendril.model.Json;
import dev.tendril.model.Source;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.model.events.Parcel;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * This agent's watchdogs. Each call is one transaction, which for a reading is the one that stores
 * it: its subject's state, its mark and the notifications that it causes are kept together or not
 * at all. The store's lock is the only one.
 */
public final class Watchdogs implements Stage {
  private static final String UNSENT =
      "CREATE TABLE unsent (number INTEGER PRIMARY KEY AUTOINCREMENT, matches BLOB NOT NULL);";

  /** A longer gap between ticks means that the agent was not listening, and counts as no time. */
  private static final Duration LONGEST_TICK = Duration.ofSeconds(3);

  private final String self;
  private final Store store;
  private final Clock clock;
  private final Supplier<Rules> rules;
  private final long room;
  private final Runnable news;
  private @Nullable Post post;
  private @Nullable Orders orders;
  private Surroundings surroundings = Surroundings.ALONE;

  /**
   * @param room how many bytes of the heap its subjects may take
   * @param news called when there is something to {@link #tell} or to {@link #send}
   */
  public Watchdogs(
      String self, Store store, Clock clock, Supplier<Rules> rules, long room, Runnable news) {
    this.self = self;
    this.store = store;
    this.clock = clock;
    this.rules = rules;
    this.room = room;
    this.news = news;
    store.migrate("watchdogs", Subjects.TABLE + Words.TABLE + History.TABLE + UNSENT);
  }

  @Override
  public Parcel pass(Source source, Parcel parcel) {
    return get(
        (post, sql) -> parcel.with(post.hear(source, parcel.readings(), rules.get(), now(), sql)));
  }

  public void run(Orders wanted) {
    step(
        (post, sql) -> {
          post.run(wanted, now(), sql);
          orders = wanted;
        });
  }

  public void standAt(Surroundings next) {
    step(
        (post, sql) -> {
          post.standAt(next);
          surroundings = next;
        });
  }

  /** Lets the timers run. */
  public void tick(Duration elapsed) {
    Duration listened = elapsed.compareTo(LONGEST_TICK) > 0 ? Duration.ZERO : elapsed;
    step((post, sql) -> post.tick(now(), listened));
  }

  public void tidy() {
    step((post, sql) -> post.tidy(now(), sql));
  }

  /** Takes a notification that another node gave. */
  public void arrived(String node, Match match) {
    step((post, sql) -> post.words.note(node, match));
  }

  public void overhear(String from, Gossip gossip) {
    step((post, sql) -> post.apply(post.subjects.overhear(from, gossip.at(now())), now(), sql));
  }

  /** The next message for the other agents, if there is anything to tell. */
  public Optional<Gossip> tell() {
    return get((post, sql) -> post.subjects.tell(now()));
  }

  /** Has everything told again, for an agent that may have missed it. */
  public void retell() {
    step((post, sql) -> post.subjects.retell(true));
  }

  /** Whom to ask the hub about, with the time of the newest reading known here. */
  public Map<SubjectId, Instant> missed(boolean longQuietToo) {
    return get((post, sql) -> post.missed(now(), longQuietToo));
  }

  /** Takes the states of subjects that report to the hub itself. */
  public void yieldToHub(List<SubjectState> states) {
    step((post, sql) -> post.apply(post.subjects.yieldToHub(states), now(), sql));
  }

  /** Hands the oldest stored notifications on, and returns whether there were any. */
  public boolean send(Consumer<List<Match>> durably) {
    List<Match> matches = new ArrayList<>();
    List<Long> numbers =
        store.get(
            sql ->
                sql.list(
                    "SELECT number, matches FROM unsent ORDER BY number LIMIT 100",
                    row -> {
                      matches.addAll(
                          List.of(Json.BINARY.readValue(row.getBytes(2), Match[].class)));
                      return row.getLong(1);
                    }));
    if (numbers.isEmpty()) {
      return false;
    }
    durably.accept(matches);
    store.run(sql -> sql.update("DELETE FROM unsent WHERE number <= ?", Collections.max(numbers)));
    return true;
  }

  public void purge(Purges.Purged purged) {
    step(
        (post, sql) -> {
          List<Known> gone =
              post.subjects.all().stream()
                  .filter(it -> purged.at(it.id()).filter(it.state.time()::isBefore).isPresent())
                  .toList();
          post.forget(gone, now(), sql);
          gone.forEach(subject -> post.history.forget(subject.id(), sql));
          post.words.dropAll(
              (subscription, row) ->
                  row.stream()
                      .anyMatch(id -> post.subjects.find(id) == null && purged.at(id).isPresent()));
        });
  }

  public Outlook outlook(String subscription) {
    return get((post, sql) -> post.outlook(subscription));
  }

  public Summary summary() {
    return get(
        (post, sql) ->
            new Summary(
                Set.copyOf(post.subjects.published()),
                post.kennel.running().stream().map(it -> it.order.id()).collect(Collectors.toSet()),
                post.kennel.watchdogs(),
                post.subjects.all().size(),
                post.room.full()));
  }

  /**
   * What runs here.
   *
   * @param published the types of the subjects that have reported here
   * @param full whether there is no room for more subjects, so that some go unwatched
   */
  public record Summary(
      Set<String> published, Set<String> running, int watchdogs, int subjects, boolean full) {}

  private void step(BiConsumer<Post, Sql> work) {
    get(
        (post, sql) -> {
          work.accept(post, sql);
          return true;
        });
  }

  private <T> T get(BiFunction<Post, Sql, T> work) {
    return store.get(
        sql -> {
          store.onRollback(() -> post = null);
          Post current = post == null ? load(sql) : post;
          boolean hadNews = current.subjects.hasNews();
          T result = work.apply(current, sql);
          List<Match> said = current.voice.takeSaid();
          if (current.words.changed()) {
            // A word must not outlive the guests' readings that caused it.
            current.subjects.save(sql);
            current.words.save(sql);
          }
          for (List<Match> some : Lists.partition(said, 100)) {
            sql.update(
                "INSERT INTO unsent (matches) VALUES (?)", Json.BINARY.writeValueAsBytes(some));
          }
          if (!said.isEmpty() || (!hadNews && current.subjects.hasNews())) {
            store.afterCommit(news);
          }
          return result;
        });
  }

  private Post load(Sql sql) {
    Post loaded = new Post(self, room, sql);
    post = loaded;
    loaded.standAt(surroundings);
    if (orders != null) {
      loaded.run(orders, now(), sql);
    }
    store.afterCommit(news);
    return loaded;
  }

  private Instant now() {
    return clock.instant().truncatedTo(ChronoUnit.MICROS);
  }
}
