package dev.tendril.lifelog.compaction;

import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.history.LifelogReader;
import dev.tendril.history.LifelogSnapshot;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.Segment;
import dev.tendril.history.segments.SegmentManifest;
import dev.tendril.history.storage.SegmentCache;
import dev.tendril.history.storage.SegmentFile;
import dev.tendril.lifelog.LifelogApplication;
import dev.tendril.model.HubComponent;
import dev.tendril.model.Reading;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.ReceptionReport;
import dev.tendril.platform.ServiceLauncher;
import dev.tendril.platform.peers.ServiceInstanceRegistry;
import dev.tendril.platform.trust.JwtService;
import dev.tendril.servicetest.IngestStub;
import dev.tendril.servicetest.ServiceUnderTest;
import dev.tendril.servicetest.TestBrokerClient;
import dev.tendril.servicetest.TestReadings;
import dev.tendril.testkit.HttpAnswer;
import dev.tendril.testkit.TestServers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.jdbc.core.simple.JdbcClient;

/** A lifelog-service on servers of its own, which a test may restart with other settings. */
final class CompactingLifelog implements AutoCloseable {
  private final TestServers servers = TestServers.fresh();
  private final TestBrokerClient broker = new TestBrokerClient(servers);
  private final IngestStub ingest = new IngestStub(broker);
  private final AtomicLong seconds = new AtomicLong(1_700_000_000);

  final JdbcClient db = JdbcClient.create(servers.database().dataSource());
  final PeerServiceStubs peers;
  ServiceUnderTest service = start(Map.of());

  CompactingLifelog() throws IOException {
    peers = new PeerServiceStubs(broker, service.bean(JwtService.class));
    awaitPeers();
  }

  void restart(Map<String, String> settings) {
    service.close();
    service = start(settings);
    awaitPeers();
  }

  /** Declares a type, and a source of the same name. */
  void declare(String type) {
    service.admin().put("/v1/types/" + type, Map.of()).ok();
    ingest.define(type, type);
  }

  /** Stores a new reading of each subject, in one batch. */
  void store(String type, String... subjects) {
    List<Reading> readings =
        Arrays.stream(subjects)
            .map(
                id ->
                    TestReadings.reading(
                        id, Instant.ofEpochSecond(seconds.incrementAndGet()), Map.of("n", 1)))
            .toList();
    store(type, readings);
  }

  void store(String type, List<Reading> readings) {
    awaitReport(send(type, readings));
  }

  /** Returns the reception. */
  String send(String type, List<Reading> readings) {
    Batch batch = TestReadings.upload(ingest.source(type), readings, List.of());
    broker.send("accepted." + batch.shard(), batch);
    return batch.parts().get(0).reception();
  }

  HttpAnswer compact() {
    return service.admin().post("/v1/compactions", null);
  }

  /** Returns the reception. */
  String beginPurge(String type, String id) {
    String path = "/v1/subjects/%s/%s?purge=true".formatted(type, id);
    return service.admin().delete(path).expect(202).field("receptionId");
  }

  boolean reported(String reception) {
    return broker.received("reports", ReceptionReport.Bundle.class).stream()
        .flatMap(bundle -> bundle.reports().stream())
        .anyMatch(report -> report.reception().equals(reception));
  }

  void awaitReport(String reception) {
    eventually().untilAsserted(() -> assertThat(reported(reception)).isTrue());
  }

  /** The subject of each of the type's readings. */
  List<String> read(String type) {
    return service.bean(LifelogReader.class).snapshot(snapshot -> read(snapshot, type));
  }

  static List<String> read(LifelogSnapshot snapshot, String type) {
    return snapshot.readings().list(ReadingFilter.ofTypes(List.of(type))).stream()
        .map(reading -> reading.subject().id())
        .sorted()
        .toList();
  }

  List<Segment> segments(String type) {
    return service.bean(SegmentManifest.class).all().stream()
        .filter(segment -> segment.type().equals(type))
        .toList();
  }

  Path cached(Segment segment) {
    return service.bean(SegmentCache.class).folder().resolve(SegmentFile.name(segment.id()));
  }

  long count(String from) {
    return db.sql("SELECT count(*) FROM lifelog." + from).query(Long.class).single();
  }

  @Override
  public void close() {
    service.close();
    peers.close();
  }

  private ServiceUnderTest start(Map<String, String> settings) {
    var launcher =
        ServiceLauncher.of(HubComponent.LIFELOG, LifelogApplication.class)
            .with(servers.properties())
            .with(Map.of("spring.main.register-shutdown-hook", false))
            .with(settings);
    return new ServiceUnderTest(HubComponent.LIFELOG, launcher.run());
  }

  private void awaitPeers() {
    var registry = service.bean(ServiceInstanceRegistry.class);
    eventually()
        .until(
            () ->
                registry.ready(HubComponent.VIEW) && registry.live(HubComponent.QUERY).size() == 2);
  }
}
