package dev.tendril.agent.verdicts;

import com.google.common.collect.Lists;
import dev.tendril.agent.watchdogs.SingleAgentVerdict;
import dev.tendril.model.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * Asks the other agents for their own verdict (warning, unknown or clear) on each subscription that
 * a client is reading here, and answers their questions. Unread subscriptions cause no traffic.
 *
 * <p>An answer echoes the question's timestamp. Its age is thus measured on the asker's clock
 * alone, and a delayed answer is never taken for a recent one.
 */
public final class PeerVerdictExchange {
  static final long BETWEEN_ROUNDS = 1_000;

  /** How long an answer is valid, in milliseconds since its question was sent. */
  static final long ANSWER_TTL = 3_500;

  /** How long peers are still asked after a client last read the verdict, in milliseconds. */
  static final long IDLE_TIMEOUT = 10_000;

  private static final int MOST_IN_A_MESSAGE = 20;

  /** Questions broadcast to all agents, or answers for one. Delivery is not guaranteed. */
  public record Message(long round, List<PeerVerdictRequest> questions, List<Answer> answers) {
    public Message {
      questions = List.copyOf(questions);
      answers = List.copyOf(answers);
    }
  }

  /** {@code round} echoes the time of the question, by the asker's clock. */
  public record Answer(PeerVerdictRequest question, long round, SingleAgentVerdict part) {}

  /** Broadcast, send to one peer, and signal a new answer. None may wait for the network. */
  public record Callbacks(
      Consumer<Message> everybody, BiConsumer<String, Message> peer, Consumer<String> answered) {}

  /** A question that this agent keeps asking, with each peer's last answer. */
  private static final class OpenQuestion {
    final Map<String, Answer> answers = new ConcurrentHashMap<>();
    final long since;
    volatile long lastRead;

    OpenQuestion(long now) {
      since = now;
      lastRead = now;
    }
  }

  private record PeerQuestion(String peer, PeerVerdictRequest question) {}

  private record LastAsked(long round, long at) {}

  private final LongSupplier millis;
  private final Function<PeerVerdictRequest, SingleAgentVerdict> own;
  private final Callbacks callbacks;
  private final Map<PeerVerdictRequest, OpenQuestion> followed = new ConcurrentHashMap<>();
  private final Map<PeerQuestion, LastAsked> askers = new HashMap<>();
  private final Set<PeerQuestion> due = new HashSet<>();
  private long nextRound;

  /** Call {@link #receive} and {@link #work} from one thread. The rest is thread-safe. */
  public PeerVerdictExchange(
      LongSupplier millis,
      Function<PeerVerdictRequest, SingleAgentVerdict> own,
      Callbacks callbacks) {
    this.millis = millis;
    this.own = own;
    this.callbacks = callbacks;
    nextRound = millis.getAsLong();
  }

  /** Returns the peers' answers, and keeps asking. Old warnings last for {@code rowsLast}. */
  public PeerAnswers latest(PeerVerdictRequest question, Duration rowsLast) {
    long now = millis.getAsLong();
    OpenQuestion fresh = new OpenQuestion(now);
    OpenQuestion known = followed.putIfAbsent(question, fresh);
    if (known == null) {
      known = fresh;
      callbacks.everybody().accept(new Message(now, List.of(question), List.of()));
    }
    known.lastRead = now;
    Map<String, SingleAgentVerdict> recent = new TreeMap<>();
    Map<String, List<Verdict.Row>> lapsed = new TreeMap<>();
    known.answers.forEach(
        (peer, answer) -> {
          long age = now - answer.round();
          if (age < ANSWER_TTL) {
            recent.put(peer, answer.part());
          } else if (age < rowsLast.toMillis()) {
            lapsed.put(peer, answer.part().verdict().rows());
          }
        });
    return new PeerAnswers(recent, lapsed, now - known.since < BETWEEN_ROUNDS);
  }

  /**
   * The peers' latest answers to one question.
   *
   * @param lapsed the warning rows of the peers whose last answer has expired
   * @param justAsked whether first answers may still be on their way
   */
  public record PeerAnswers(
      Map<String, SingleAgentVerdict> recent,
      Map<String, List<Verdict.Row>> lapsed,
      boolean justAsked) {}

  public void receive(String from, Message message) {
    long now = millis.getAsLong();
    for (PeerVerdictRequest question : message.questions()) {
      PeerQuestion asker = new PeerQuestion(from, question);
      askers.put(asker, new LastAsked(message.round(), now));
      due.add(asker);
    }
    for (Answer answer : message.answers()) {
      OpenQuestion known = followed.get(answer.question());
      // A timestamp in the future is from before this machine restarted, so ignore that answer.
      if (known != null && answer.round() <= now) {
        known.answers.merge(from, answer, (old, next) -> next.round() < old.round() ? old : next);
        callbacks.answered().accept(answer.question().subscription());
      }
    }
  }

  /** Answers new questions, resends answers for changed subscriptions, and asks again when due. */
  public void work(Set<String> changed) {
    long now = millis.getAsLong();
    if (!changed.isEmpty()) {
      askers.keySet().stream()
          .filter(it -> changed.contains(it.question().subscription()))
          .forEach(due::add);
    }
    answer();
    if (now - nextRound >= 0) {
      nextRound = now + BETWEEN_ROUNDS;
      askers.values().removeIf(asked -> now - asked.at() > ANSWER_TTL);
      followed.values().removeIf(it -> now - it.lastRead > IDLE_TIMEOUT);
      if (!followed.isEmpty()) {
        callbacks.everybody().accept(new Message(now, List.copyOf(followed.keySet()), List.of()));
      }
    }
  }

  private void answer() {
    Map<String, List<Answer>> byPeer = new TreeMap<>();
    for (PeerQuestion asker : due) {
      LastAsked asked = askers.get(asker);
      if (asked != null) {
        byPeer
            .computeIfAbsent(asker.peer(), first -> new ArrayList<>())
            .add(new Answer(asker.question(), asked.round(), own.apply(asker.question())));
      }
    }
    due.clear();
    byPeer.forEach(
        (peer, answers) ->
            Lists.partition(answers, MOST_IN_A_MESSAGE)
                .forEach(some -> callbacks.peer().accept(peer, new Message(0, List.of(), some))));
  }
}
