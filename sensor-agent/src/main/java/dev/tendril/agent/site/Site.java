package dev.tendril.agent.site;

import dev.tendril.agent.hub.Hub;
import dev.tendril.agent.port.Keys;
import dev.tendril.agent.running.Kit;
import dev.tendril.agent.running.Part;
import dev.tendril.agent.running.Unreachable;
import dev.tendril.model.Caller;
import dev.tendril.model.Charter;
import dev.tendril.model.Json;
import dev.tendril.model.Sha256;
import dev.tendril.platform.api.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongPredicate;

/** Keeps the site's charter: on disk, and as new as the hub or any peer has it. */
public final class Site implements Part, Keys {
  private static final String NOTE = "charter";
  private static final Duration LONG_POLL = Duration.ofSeconds(40);
  private static final Duration QUICK = Duration.ofSeconds(5);

  /** However many unknown keys knock, the hub is asked no more often than this. */
  private static final Duration BETWEEN_QUESTIONS = Duration.ofMillis(200);

  private final Kit kit;
  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  private final ReentrantLock asking = new ReentrantLock();
  private long lastAsked = System.nanoTime() - BETWEEN_QUESTIONS.toNanos();
  private volatile boolean tried;
  private volatile Rules rules = new Rules(Charter.NONE);

  public Site(Kit kit) {
    this.kit = kit;
    kit.store().note(NOTE).ifPresent(json -> enforce(new Rules(read(json))));
    kit.port().admit(this);
    kit.definitions().refreshWith(this::refresh);
    kit.chores().every(Duration.ofSeconds(1), "charter", this::follow);
    new SiteRoutes(this, kit.hub().url()).addTo(kit.port());
  }

  public Rules rules() {
    return rules;
  }

  /** The listener is called after each new edition. It must be quick. */
  public void onChange(Runnable listener) {
    listeners.add(listener);
  }

  @Override
  public Optional<Caller> holder(String secret) {
    return Optional.ofNullable(rules.charter().keys().get(Sha256.hex(secret)));
  }

  /** Asks the hub, if it is in reach, so that what was made a moment ago is known here too. */
  @Override
  public void refresh() {
    long wanted = System.nanoTime();
    try {
      if ((!tried || kit.hub().online()) && asking.tryLock(QUICK.toSeconds(), TimeUnit.SECONDS)) {
        try {
          if (lastAsked - wanted < 0) {
            TimeUnit.NANOSECONDS.sleep(lastAsked + BETWEEN_QUESTIONS.toNanos() - System.nanoTime());
            lastAsked = System.nanoTime();
            fetch(false);
          }
        } finally {
          asking.unlock();
        }
      }
    } catch (Unreachable | Problem e) {
      // The copy in hand must do.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Takes a peer's copy, if that is the newer. */
  public void offer(Charter charter) {
    adopt(charter, edition -> charter.edition() > edition);
  }

  private void follow() {
    boolean changed = true;
    while (changed) {
      changed = fetch(kit.hub().online());
    }
  }

  private boolean fetch(boolean wait) {
    long known = rules.charter().edition();
    try {
      Hub.Answer answer =
          kit.hub()
              .call("GET", Hub.path("/v1/charter?known=%s&wait=%s", known, wait))
              .within(wait || known == 0 ? LONG_POLL : QUICK)
              .send();
      if (answer.status() == 204) {
        return false;
      }
      Charter charter = answer.as(Charter.class);
      // The hub's word holds even if its edition is lower, unless this answer was overtaken.
      adopt(charter, edition -> edition == known || charter.edition() > edition);
      return true;
    } finally {
      tried = true;
    }
  }

  private void adopt(Charter charter, LongPredicate replaces) {
    Rules next = new Rules(charter);
    synchronized (this) {
      if (!replaces.test(rules.charter().edition())) {
        return;
      }
      // In force before it is stored: a full disk must not keep a revoked key alive.
      enforce(next);
    }
    listeners.forEach(Runnable::run);
    kit.store().run(sql -> kit.store().note(NOTE, Json.TEXT.writeValueAsString(rules.charter())));
  }

  private void enforce(Rules next) {
    kit.definitions().update(next.charter().sources(), next.catalog());
    rules = next;
  }

  private static Charter read(String json) {
    return Json.TEXT.readValue(json, Charter.class);
  }
}
