package dev.tendril.query;

import dev.tendril.model.Component;
import dev.tendril.platform.Launch;
import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
public class QueryApplication {
  public static void main(String[] args) {
    Launch.of(Component.QUERY, QueryApplication.class).run(args);
  }
}
