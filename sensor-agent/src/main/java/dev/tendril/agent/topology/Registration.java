package dev.tendril.agent.topology;

import dev.tendril.agent.hub.Hub;
import dev.tendril.agent.running.Kit;
import dev.tendril.agent.running.Part;
import dev.tendril.api.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Registers the SensorML files that the configuration names, once after each start. */
public final class Registration implements Part {
  private static final Duration PAUSE = Duration.ofSeconds(5);

  private record Described(String id, String sensorml) {}

  private final Kit kit;
  private final List<Described> waiting;

  public Registration(Kit kit) {
    this.kit = kit;
    waiting =
        new ArrayList<>(
            List.of(kit.config().get("sensors", Described[].class).orElse(new Described[0])));
    if (!waiting.isEmpty()) {
      kit.chores().every(PAUSE, "sensors", this::registerAll);
    }
  }

  private void registerAll() {
    while (!waiting.isEmpty()) {
      register(waiting.get(0));
      waiting.remove(0);
    }
  }

  private void register(Described sensor) {
    Path file = kit.config().path(sensor.sensorml());
    try {
      kit.hub()
          .call("PUT", Hub.path("/v1/sensors/%s?agent=%s", sensor.id(), kit.id()))
          .body("application/xml", Files.readAllBytes(file))
          .send()
          .ok();
    } catch (IOException e) {
      kit.status().fault("sensor " + sensor.id(), "Its SensorML cannot be read: " + e);
    } catch (Problem refused) {
      kit.status()
          .fault(
              "sensor " + sensor.id(),
              "The hub refuses %s. %s".formatted(file, refused.getMessage()));
    }
  }
}
