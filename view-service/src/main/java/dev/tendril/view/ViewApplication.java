package dev.tendril.view;

import dev.tendril.model.Component;
import dev.tendril.platform.Launch;
import dev.tendril.web.webhooks.Webhooks;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Import;

@SpringBootApplication
@Import(Webhooks.class)
public class ViewApplication {
  public static void main(String[] args) {
    Launch.of(Component.VIEW, ViewApplication.class).run(args);
  }
}
