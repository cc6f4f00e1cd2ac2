package dev.tendril.platform;

import dev.tendril.model.Component;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * What every service is told.
 *
 * @param secret signs the tokens and reception IDs that pass between services
 * @param advertise the host at which other services reach this one, where its own address is wrong
 */
@ConfigurationProperties("tendril")
public record Settings(Component component, String secret, Amqp amqp, @Nullable String advertise) {
  /** The broker. */
  public record Amqp(String url) {}

  public Settings {
    if (secret == null || secret.length() < 32) {
      throw new IllegalArgumentException("Set TENDRIL_SECRET to at least 32 random characters.");
    }
    if (amqp == null) {
      throw new IllegalArgumentException("Set TENDRIL_AMQP_URL to the broker's address.");
    }
  }

  @Override
  public String toString() {
    return "Settings of " + component;
  }
}
