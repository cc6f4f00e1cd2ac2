package dev.tendril.platform.memory;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
class MemoryConfiguration {
  @Bean
  MemoryBudget memoryBudget(MeterRegistry meters) {
    MemoryBudget budget = MemoryBudget.OF_HEAP;
    Gauge.builder("tendril.memory.budget", budget::total).baseUnit("bytes").register(meters);
    for (MemoryBudget.Use use : MemoryBudget.Use.values()) {
      Gauge.builder("tendril.memory.reserved", () -> budget.held(use))
          .tag("use", use.toString())
          .baseUnit("bytes")
          .register(meters);
    }
    return budget;
  }
}
