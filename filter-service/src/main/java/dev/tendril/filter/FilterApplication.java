package dev.tendril.filter;

import dev.tendril.model.Component;
import dev.tendril.platform.Launch;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Starts filter-service. */
@SpringBootApplication
public class FilterApplication {
  public static void main(String[] args) {
    Launch.of(Component.FILTER, FilterApplication.class).run(args);
  }
}
