package dev.tendril.view;

import dev.tendril.history.HistoryConfiguration;
import dev.tendril.model.HubComponent;
import dev.tendril.platform.ServiceLauncher;
import dev.tendril.platform.persistence.JpaConfiguration;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Import;

@SpringBootApplication
@Import({JpaConfiguration.class, HistoryConfiguration.class})
public class ViewApplication {
  public static void main(String[] args) {
    ServiceLauncher.of(HubComponent.VIEW, ViewApplication.class).run(args);
  }
}
