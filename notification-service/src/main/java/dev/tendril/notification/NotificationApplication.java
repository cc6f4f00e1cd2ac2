package dev.tendril.notification;

import dev.tendril.model.Component;
import dev.tendril.platform.Launch;
import dev.tendril.web.webhooks.Webhooks;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Import;

@SpringBootApplication(proxyBeanMethods = false)
@Import(Webhooks.class)
public class NotificationApplication {
  public static void main(String[] args) {
    Launch.of(Component.NOTIFICATION, NotificationApplication.class).run(args);
  }
}
