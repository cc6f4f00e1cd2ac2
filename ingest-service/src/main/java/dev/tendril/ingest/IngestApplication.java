package dev.tendril.ingest;

import dev.tendril.model.Component;
import dev.tendril.platform.Launch;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Starts ingest-service. */
@SpringBootApplication
public class IngestApplication {
  public static void main(String[] args) {
    Launch.of(Component.INGEST, IngestApplication.class).run(args);
  }
}
