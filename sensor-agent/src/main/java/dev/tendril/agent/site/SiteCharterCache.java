package dev.tendril.agent.site;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.agent.http.AgentHttpServer;
import dev.tendril.agent.http.ApiKeyLookup;
import dev.tendril.agent.hub.AgentHubClient;
import dev.tendril.agent.runtime.AgentPeriodicScheduler;
import dev.tendril.agent.runtime.HubUnreachableException;
import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.agent.store.AgentSourceCatalog;
import dev.tendril.api.ApiException;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.Sha256;
import dev.tendril.model.SiteCharter;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Caches the site's configuration (its charter) on disk, and updates it from the hub or peers. */
public final class SiteCharterCache implements ApiKeyLookup {
  private static final String NOTE = "charter";
  private static final Duration LONG_POLL = Duration.ofSeconds(40);
  private static final Duration QUICK = Duration.ofSeconds(5);

  /** Limits the rate of refreshes, so that requests with unknown keys cannot flood the hub. */
  private static final Duration BETWEEN_REFRESHES = Duration.ofMillis(200);

  private final AgentDatabase store;
  private final AgentHubClient hub;
  private final AgentSourceCatalog definitions;
  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  private final ReentrantLock asking = new ReentrantLock();
  private long lastAsked = System.nanoTime() - BETWEEN_REFRESHES.toNanos();
  private volatile boolean tried;
  private volatile @Nullable SignedSiteCharter signed;
  private volatile CompiledSiteCharter rules = new CompiledSiteCharter(SiteCharter.NONE);

  public SiteCharterCache(
      AgentPeriodicScheduler scheduler,
      AgentDatabase store,
      AgentHttpServer port,
      AgentHubClient hub,
      AgentSourceCatalog definitions) {
    this.store = store;
    this.hub = hub;
    this.definitions = definitions;
    store
        .readJsonNote(NOTE, SignedSiteCharter.class)
        .ifPresent(kept -> enforce(kept, new CompiledSiteCharter(kept.charter())));
    port.useKeys(this);
    definitions.refreshWith(this::refresh);
    scheduler.every(Duration.ofSeconds(1), "charter", this::follow);
    new CallerProfileRoutes(this, hub.url()).addTo(port);
  }

  public CompiledSiteCharter rules() {
    return rules;
  }

  /** Adds a listener that runs after each charter update. The listener must be fast. */
  public void onChange(Runnable listener) {
    listeners.add(listener);
  }

  @Override
  public Optional<ApiCaller> holder(String secret) {
    return Optional.ofNullable(rules.charter().keys().get(Sha256.hex(secret)));
  }

  /** Fetches the charter if the hub is reachable, to pick up a key or source just created there. */
  @Override
  public void refresh() {
    long wanted = System.nanoTime();
    try {
      if ((!tried || hub.online()) && asking.tryLock(QUICK.toSeconds(), TimeUnit.SECONDS)) {
        try {
          if (lastAsked - wanted < 0) {
            TimeUnit.NANOSECONDS.sleep(lastAsked + BETWEEN_REFRESHES.toNanos() - System.nanoTime());
            lastAsked = System.nanoTime();
            fetch(false);
          }
        } finally {
          asking.unlock();
        }
      }
    } catch (HubUnreachableException | ApiException e) {
      // Keep using the cached charter.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** The signed charter for forwarding to peers; null until one has been received. */
  public @Nullable SignedSiteCharter signed() {
    return signed;
  }

  /** Adopts a peer's copy of the charter if it is newer. Returns false for a bad signature. */
  public boolean offer(SignedSiteCharter copy) {
    if (CertificateRenewer.authority(store).filter(copy::isBy).isEmpty()) {
      return false;
    }
    adopt(copy, -1);
    return true;
  }

  private void follow() {
    boolean changed = true;
    while (changed) {
      changed = fetch(hub.online());
    }
  }

  private boolean fetch(boolean wait) {
    long known = rules.charter().edition();
    try {
      var request = hub.call("GET", "/v1/charter?known=%s&wait=%s", known, wait);
      AgentHubClient.Response answer =
          request.within(wait || known == 0 ? LONG_POLL : QUICK).send();
      if (answer.status() == 204) {
        return false;
      }
      String signature = answer.ok().headers().firstValue(SiteCharter.SIGNATURE).orElse("");
      adopt(new SignedSiteCharter(new String(answer.body(), UTF_8), signature), known);
      return true;
    } finally {
      tried = true;
    }
  }

  /** Adopts a newer charter, or any version that the hub sent to replace version {@code asked}. */
  private void adopt(SignedSiteCharter copy, long asked) {
    CompiledSiteCharter next = new CompiledSiteCharter(copy.charter());
    store.run(
        sql -> {
          long edition = rules.charter().edition();
          if (edition == asked || next.charter().edition() > edition) {
            enforce(copy, next);
            store.writeJsonNote(NOTE, copy);
          }
        });
  }

  /** Applies the charter in memory even if the disk write fails, so revoked keys stop working. */
  private void enforce(SignedSiteCharter copy, CompiledSiteCharter next) {
    try {
      definitions.update(next.charter().sources(), next.catalog());
    } finally {
      signed = copy;
      rules = next;
      listeners.forEach(Runnable::run);
    }
  }
}
