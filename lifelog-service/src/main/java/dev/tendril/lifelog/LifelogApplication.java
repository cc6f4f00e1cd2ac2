package dev.tendril.lifelog;

import dev.tendril.history.HistoryConfiguration;
import dev.tendril.model.HubComponent;
import dev.tendril.platform.ServiceLauncher;
import dev.tendril.platform.persistence.JpaConfiguration;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Import;

@SpringBootApplication(proxyBeanMethods = false)
@Import({JpaConfiguration.class, HistoryConfiguration.class})
public class LifelogApplication {
  public static void main(String[] args) {
    ServiceLauncher.of(HubComponent.LIFELOG, LifelogApplication.class).run(args);
  }
}
