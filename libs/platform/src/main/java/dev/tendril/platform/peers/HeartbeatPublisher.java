package dev.tendril.platform.peers;

import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.PeriodicTaskScheduler.PeriodicTask;
import dev.tendril.platform.PlatformSettings;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.platform.memory.HeapExhaustionMonitor;
import dev.tendril.platform.trust.JwtService;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.web.util.UriComponentsBuilder;

/** Broadcasts this instance's address and readiness each second. Also a health indicator. */
@Component("links")
final class HeartbeatPublisher implements HealthIndicator {
  private static final Duration PERIOD = Duration.ofSeconds(1);
  private static final long DATABASE_TIMEOUT = Duration.ofSeconds(5).toNanos();

  /** A new instance is not ready until the others have had this long to announce themselves. */
  private static final long DISCOVERY_DELAY = Duration.ofMillis(500).toNanos();

  private final PlatformSettings settings;
  private final BrokerClient broker;
  private final ServiceInstanceRegistry registry;
  private final JwtService tokens;
  private final JdbcClient db;
  private final HeapExhaustionMonitor heap;
  private final PeriodicTask announcing;
  private volatile @Nullable URI url;
  private volatile long lastPingAt = System.nanoTime();
  private volatile boolean databaseFailed;
  private volatile boolean leaving;
  private volatile @Nullable Long firstSentAt;

  HeartbeatPublisher(
      PlatformSettings settings,
      BrokerClient broker,
      ServiceInstanceRegistry registry,
      JwtService tokens,
      PeriodicTaskScheduler scheduler,
      JdbcClient db,
      HeapExhaustionMonitor heap) {
    this.tokens = tokens;
    this.db = db;
    this.heap = heap;
    this.settings = settings;
    this.broker = broker;
    this.registry = registry;
    announcing = scheduler.every(PERIOD, "presence", this::announce);
    // Announce at once when an instance joins, so that it discovers this one without delay.
    registry.onChange(announcing::wakeUp);
  }

  @EventListener
  void started(ApplicationReadyEvent event) {
    Environment environment = event.getApplicationContext().getEnvironment();
    // The gateway announces its internal port instead of its public one.
    boolean inner = environment.containsProperty("local.inner.port");
    String bound =
        environment.getRequiredProperty(inner ? "tendril.inner-address" : "server.address");
    String port = environment.getRequiredProperty(inner ? "local.inner.port" : "local.server.port");
    var address = UriComponentsBuilder.newInstance().scheme("http").host(host(bound)).port(port);
    url = address.build().toUri();
    announcing.wakeUp();
  }

  @EventListener(ContextClosedEvent.class)
  void closing() {
    leaving = true;
    announce();
  }

  @Override
  public Health health() {
    return (ready() ? Health.up() : Health.down())
        .withDetail("database", databaseAnswers())
        .withDetail("broker", broker.connected())
        .withDetail("heap", !heap.exhausted())
        .build();
  }

  private synchronized void announce() {
    URI at = url;
    // Delay the first heartbeat until the listeners are bound, or the replies would be missed.
    if (at != null && (firstSentAt != null || broker.connected())) {
      if (firstSentAt == null) {
        firstSentAt = System.nanoTime();
      }
      long pid = ProcessHandle.current().pid();
      var presence =
          new InstanceHeartbeat(settings.component(), registry.self(), at, pid, ready(), leaving);
      broker.broadcast(ServiceInstanceRegistry.PRESENCE, presence.signed(tokens));
    }
  }

  private boolean ready() {
    Long since = firstSentAt;
    return since != null
        && System.nanoTime() - since >= DISCOVERY_DELAY
        && databaseAnswers()
        && broker.connected()
        && !heap.exhausted();
  }

  private boolean databaseAnswers() {
    return !databaseFailed && System.nanoTime() - lastPingAt < DATABASE_TIMEOUT;
  }

  /** Checks the database. A separate task, so that heartbeats continue while the database hangs. */
  @Scheduled(fixedDelay = 1_000)
  void ping() {
    try {
      db.sql("SELECT 1").query().singleValue();
    } catch (RuntimeException e) {
      databaseFailed = true;
      throw e;
    }
    lastPingAt = System.nanoTime();
    databaseFailed = false;
  }

  private String host(String bound) {
    if (settings.advertise() != null) {
      return settings.advertise();
    }
    try {
      InetAddress address = InetAddress.getByName(bound);
      String host =
          (address.isAnyLocalAddress() ? InetAddress.getLocalHost() : address).getHostAddress();
      return host.contains(":") ? "[" + host + "]" : host;
    } catch (UnknownHostException e) {
      throw new UncheckedIOException(
          "This machine's name has no address. Set TENDRIL_ADVERTISE.", e);
    }
  }
}
