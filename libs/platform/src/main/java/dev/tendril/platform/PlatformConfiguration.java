package dev.tendril.platform;

import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
@ComponentScan
@EnableConfigurationProperties(Settings.class)
class PlatformConfiguration {
  /** Ticks in microseconds, so that a time is the same before and after it is stored. */
  @Bean
  Clock clock() {
    // Not Clock.tick, whose millis() divides by zero on Java 17 for so short a tick.
    InstantSource micros = () -> Instant.now().truncatedTo(ChronoUnit.MICROS);
    return micros.withZone(ZoneOffset.UTC);
  }
}
