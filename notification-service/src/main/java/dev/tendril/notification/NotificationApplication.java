package dev.tendril.notification;

import dev.tendril.history.HistoryConfiguration;
import dev.tendril.model.HubComponent;
import dev.tendril.platform.ServiceLauncher;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Import;

@SpringBootApplication(proxyBeanMethods = false)
@Import(HistoryConfiguration.class)
public class NotificationApplication {
  public static void main(String[] args) {
    ServiceLauncher.of(HubComponent.NOTIFICATION, NotificationApplication.class).run(args);
  }
}
