package dev.tendril.lifelog;

import static dev.tendril.testkit.Await.eventually;

import dev.tendril.model.HubComponent;
import dev.tendril.model.Reading;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.ReceptionReport;
import dev.tendril.servicetest.IngestStub;
import dev.tendril.servicetest.ServiceUnderTest;
import dev.tendril.servicetest.TestBrokerClient;
import dev.tendril.servicetest.TestReadings;
import dev.tendril.testkit.TestServers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The one lifelog-service that this module's tests share. Each test uses names of its own. */
public final class RunningLifelog {
  public static final RunningLifelog SHARED = new RunningLifelog(TestServers.fresh());

  public final ServiceUnderTest service;
  private final TestBrokerClient broker;
  private final IngestStub ingest;

  private RunningLifelog(TestServers servers) {
    service = ServiceUnderTest.start(HubComponent.LIFELOG, LifelogApplication.class, servers);
    broker = new TestBrokerClient(servers);
    ingest = new IngestStub(broker);
  }

  /** Declares a type with these properties, and a source for it. */
  public void declare(String type, String source, Map<String, String> properties) {
    define(type, Map.of("properties", properties), source);
  }

  void define(String type, Map<String, ?> definition, String source) {
    service.admin().put("/v1/types/" + type, definition).ok();
    defineSource(source, type);
  }

  void defineSource(String source, String type) {
    ingest.define(source, type);
  }

  public void compact() {
    service.admin().post("/v1/compactions", null).ok();
  }

  public void retain(String source, Duration retention) {
    ingest.retain(source, retention);
  }

  public ReceptionReport.Outcome store(String source, Reading reading) {
    return store(source, List.of(reading));
  }

  /** Queues readings as the filter would, and waits for the report that follows their commit. */
  public ReceptionReport.Outcome store(String source, List<Reading> readings) {
    Batch batch = upload(source, readings);
    send(batch);
    return eventually()
        .until(() -> outcomes(batch).stream().findFirst(), Optional::isPresent)
        .get();
  }

  public Batch upload(String source, List<Reading> readings) {
    return TestReadings.upload(ingest.source(source), readings, List.of());
  }

  public void send(Batch batch) {
    broker.send("accepted." + batch.shard(), batch);
  }

  /** One for each time that the batch has been handled so far. */
  public List<ReceptionReport.Outcome> outcomes(Batch batch) {
    return broker.received("reports", ReceptionReport.Bundle.class).stream()
        .flatMap(bundle -> bundle.reports().stream())
        .filter(report -> report.reception().equals(batch.parts().get(0).reception()))
        .map(ReceptionReport.Outcome.class::cast)
        .toList();
  }
}
