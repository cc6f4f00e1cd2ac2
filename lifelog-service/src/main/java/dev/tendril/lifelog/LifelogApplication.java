package dev.tendril.lifelog;

import dev.tendril.model.Component;
import dev.tendril.platform.Launch;
import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication(proxyBeanMethods = false)
public class LifelogApplication {
  public static void main(String[] args) {
    Launch.of(Component.LIFELOG, LifelogApplication.class).run(args);
  }
}
