package dev.tendril.filter;

import dev.tendril.model.HubComponent;
import dev.tendril.platform.ServiceLauncher;
import dev.tendril.platform.persistence.JpaConfiguration;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Import;

@SpringBootApplication
@Import(JpaConfiguration.class)
public class FilterApplication {
  public static void main(String[] args) {
    ServiceLauncher.of(HubComponent.FILTER, FilterApplication.class).run(args);
  }
}
