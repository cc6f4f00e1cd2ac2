package dev.tendril.agent.topology;

import com.google.common.collect.Lists;
import dev.tendril.agent.config.AgentConfig;
import dev.tendril.agent.http.AgentHttpServer;
import dev.tendril.agent.hub.AgentHubClient;
import dev.tendril.agent.outbox.PurgedSubjectRegistry;
import dev.tendril.agent.pipeline.SeenSensorTracker;
import dev.tendril.agent.runtime.AgentPeriodicScheduler;
import dev.tendril.agent.runtime.AgentStatusRegistry;
import dev.tendril.agent.runtime.HubUnreachableException;
import dev.tendril.agent.store.AgentSourceCatalog;
import dev.tendril.model.BadInputException;
import dev.tendril.model.Point;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.SubjectId;
import dev.tendril.model.UnitConverter;
import dev.tendril.model.events.AgentPurgeNotice;
import dev.tendril.model.events.AgentReport;
import dev.tendril.model.events.AgentReport.Sighting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Sends the agent's status and sensors to the hub at each heartbeat, and early when a sensor
 * appears or a fault starts or ends. The response lists subjects whose data to delete (purge).
 */
public final class HeartbeatReporter implements AutoCloseable {
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);
  private static final Duration USUAL_HEARTBEAT = Duration.ofSeconds(30);

  /** The limit on early reports between heartbeats, so a flapping fault cannot flood the link. */
  private static final int MOST_EARLY = 5;

  /** Positions are rounded to a thousandth of a degree, which is about 100 m. */
  private static final double COARSE = 1_000;

  /** Not a {@link Point}, which would read a missing coordinate as 0. */
  private record LatLon(Double lat, Double lon) {}

  private final String agentId;
  private final AgentStatusRegistry status;
  private final AgentHttpServer port;
  private final AgentHubClient hub;
  private final AgentSourceCatalog sources;
  private final SeenSensorTracker sensors;
  private final PurgedSubjectRegistry purges;
  private final @Nullable String name;
  private final @Nullable Point location;
  private final @Nullable SubjectId mountedOn;
  private final Duration heartbeat;

  private long lastBeat;
  private int early;
  private long sensorsToldUntil = System.nanoTime();
  private long joinsTold;
  private @Nullable Set<String> faultsTold;

  public HeartbeatReporter(
      String agentId,
      AgentConfig config,
      AgentStatusRegistry status,
      AgentPeriodicScheduler scheduler,
      AgentHttpServer port,
      AgentHubClient hub,
      AgentSourceCatalog sources,
      SeenSensorTracker sensors,
      PurgedSubjectRegistry purges) {
    this.agentId = agentId;
    this.status = status;
    this.port = port;
    this.hub = hub;
    this.sources = sources;
    this.sensors = sensors;
    this.purges = purges;
    name = config.get("name", String.class).orElse(null);
    location =
        config.get("location", LatLon.class).map(at -> new Point(at.lat(), at.lon())).orElse(null);
    mountedOn = config.get("mountedOn", SubjectId.class).orElse(null);
    heartbeat =
        config.get("heartbeat", String.class).map(UnitConverter::duration).orElse(USUAL_HEARTBEAT);
    if (heartbeat.compareTo(CHECK_INTERVAL) < 0 || heartbeat.toDays() > 0) {
      throw new BadInputException("'heartbeat' must be at least a second, and under a day.");
    }
    purges.onPurge(purged -> sensors.forget(each -> subject(each).flatMap(purged::at).isPresent()));
    scheduler.every(CHECK_INTERVAL, "topology", this::reportIfDue);
  }

  /** Tells the hub that the agent is stopping, so the hub need not wait for a heartbeat timeout. */
  @Override
  public synchronized void close() {
    if (hub.online()) {
      try {
        call(0, List.of()).within(Duration.ofSeconds(3)).send();
      } catch (HubUnreachableException e) {
        // The hub will notice when the heartbeats stop.
      }
    }
  }

  private synchronized void reportIfDue() {
    boolean beat =
        faultsTold == null || !hub.online() || System.nanoTime() - lastBeat >= heartbeat.toNanos();
    Set<String> faults = status.faults().keySet();
    long joins = sensors.joins();
    if (!beat && (early >= MOST_EARLY || (faults.equals(faultsTold) && joins == joinsTold))) {
      return;
    }
    faultsTold = null; // Keeps a report due if any request below fails.
    long now = System.nanoTime();
    List<Sighting> sightings = sightings(now);
    List<List<Sighting>> pages = Lists.partition(sightings, AgentReport.MOST_SENSORS);
    for (List<Sighting> some : pages.isEmpty() ? List.of(sightings) : pages) {
      List<AgentPurgeNotice> news =
          call((int) heartbeat.toSeconds(), some).send().as(AgentReport.News.class).purges();
      if (!news.isEmpty()) {
        // Purging needs the sources' types, to identify the subjects of queued readings.
        if (sources.known()) {
          purges.apply(news);
        }
        return;
      }
    }
    if (sources.known()) {
      sensorsToldUntil = now;
      joinsTold = joins;
    }
    faultsTold = faults;
    lastBeat = beat ? now : lastBeat;
    early = beat ? 0 : early + 1;
  }

  private AgentHubClient.Request call(int seconds, List<Sighting> sightings) {
    Map<String, String> faults = status.faults();
    faults.remove("hub"); // The hub is reachable if it gets this report.
    Map<String, Long> figures = status.figures();
    long purged = purges.lastApplied();
    var report =
        new AgentReport(
            name, port.url(), location, carrier(), seconds, figures, faults, sightings, purged);
    return hub.call("PUT", "/v1/topology/%s", agentId).json(report).gzip();
  }

  private @Nullable SubjectId carrier() {
    return mountedOn == null || purges.at(mountedOn).isPresent() ? null : mountedOn;
  }

  private List<Sighting> sightings(long now) {
    List<Sighting> sightings = new ArrayList<>();
    for (var seen : sensors.since(sensorsToldUntil).entrySet()) {
      SeenSensorTracker.SensorKey sensor = seen.getKey();
      SubjectId id = subject(sensor).orElse(null);
      if (id != null) {
        Point position = disclosed(sensor, seen.getValue().location());
        long ago = TimeUnit.NANOSECONDS.toMillis(now - seen.getValue().at());
        sightings.add(new Sighting(id, sensor.source(), position, ago));
      }
    }
    return sightings;
  }

  /** The sensor's position to report, rounded; null if the hub gets all of its readings anyway. */
  private @Nullable Point disclosed(SeenSensorTracker.SensorKey sensor, @Nullable Point at) {
    if (at == null || sensor.source() == null) {
      return at;
    }
    return sources.find(sensor.source()).filter(ReadingSource::mayBeHeldBack).isEmpty()
        ? null
        : new Point(Math.round(at.lat() * COARSE) / COARSE, Math.round(at.lon() * COARSE) / COARSE);
  }

  private Optional<SubjectId> subject(SeenSensorTracker.SensorKey sensor) {
    String source = sensor.source();
    var type = source == null ? Optional.ofNullable(sensor.type()) : sources.typeOf(source);
    return type.map(known -> new SubjectId(known, sensor.id()));
  }
}
