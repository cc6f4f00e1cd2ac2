package dev.tendril.ingest;

import static dev.tendril.testkit.Await.eventually;

import dev.tendril.lifelog.LifelogApplication;
import dev.tendril.model.HubComponent;
import dev.tendril.model.events.Batch;
import dev.tendril.servicetest.ServiceUnderTest;
import dev.tendril.servicetest.TestBrokerClient;
import dev.tendril.testkit.HttpAnswer;
import dev.tendril.testkit.TestServers;
import java.util.List;
import java.util.Map;

/**
 * The one ingest-service that this module's tests share, with the lifelog-service that owns the
 * types. The tests read the sources' queues in place of the filter.
 */
public final class RunningIngest {
  public static final RunningIngest SHARED = new RunningIngest(TestServers.fresh());

  public final ServiceUnderTest service;
  private final ServiceUnderTest lifelog;
  private final TestBrokerClient broker;

  private RunningIngest(TestServers servers) {
    lifelog = ServiceUnderTest.start(HubComponent.LIFELOG, LifelogApplication.class, servers);
    service = ServiceUnderTest.start(HubComponent.INGEST, IngestApplication.class, servers);
    broker = new TestBrokerClient(servers);
    // Defining a source fails until ingest has received the lifelog's first heartbeat.
    eventually()
        .until(
            () ->
                service.admin().put("/v1/sources/first", Map.of("type", "First")).status() == 200);
  }

  /** Declares a type with these properties, and a source for it. */
  void declare(String type, String source, Map<String, String> properties) {
    lifelog.admin().put("/v1/types/" + type, Map.of("properties", properties)).ok();
    service.admin().put("/v1/sources/" + source, Map.of("type", type)).ok();
  }

  /** Waits for the one part that a small upload to a source with one shard has queued. */
  Batch.Part queued(String source, HttpAnswer accepted) {
    String reception = accepted.expect(202).field("receptionId");
    return eventually().until(() -> parts(source + ".0", reception), all -> all.size() == 1).get(0);
  }

  /** The subjects of all readings queued so far. An empty upload marks the end of the queue. */
  List<String> queuedSubjects(String source) {
    queued(source, service.admin().post("/v1/sources/" + source + "/readings", List.of()));
    return parts(source + ".0").stream()
        .flatMap(part -> part.readings().stream())
        .map(reading -> reading.subject())
        .toList();
  }

  List<Batch.Part> parts(String shard, String reception) {
    return parts(shard).stream().filter(part -> part.reception().equals(reception)).toList();
  }

  private List<Batch.Part> parts(String shard) {
    return broker.received("source." + shard, Batch.class).stream()
        .flatMap(batch -> batch.parts().stream())
        .toList();
  }
}
