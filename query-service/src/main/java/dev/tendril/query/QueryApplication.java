package dev.tendril.query;

import dev.tendril.history.HistoryConfiguration;
import dev.tendril.model.HubComponent;
import dev.tendril.platform.ServiceLauncher;
import dev.tendril.platform.persistence.JpaConfiguration;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Import;

@SpringBootApplication
@Import({JpaConfiguration.class, HistoryConfiguration.class})
public class QueryApplication {
  public static void main(String[] args) {
    ServiceLauncher.of(HubComponent.QUERY, QueryApplication.class).run(args);
  }
}
