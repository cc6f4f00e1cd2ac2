package dev.tendril.ingest;

import dev.tendril.history.types.TypeCatalogReader;
import dev.tendril.model.HubComponent;
import dev.tendril.platform.ServiceLauncher;
import dev.tendril.platform.persistence.JpaConfiguration;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Import;

@SpringBootApplication
@Import({JpaConfiguration.class, TypeCatalogReader.class})
public class IngestApplication {
  public static void main(String[] args) {
    ServiceLauncher.of(HubComponent.INGEST, IngestApplication.class).run(args);
  }
}
