package dev.tendril.standalone;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.embedded.StartupException;
import dev.tendril.platform.broker.BrokerUrl;
import java.io.IOException;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.springframework.core.NestedExceptionUtils;

/** Reads an external database's and broker's URLs and tests them. Errors omit the passwords. */
final class ExternalServerUrls {
  private static final String DATABASE = "TENDRIL_DB_URL";
  private static final String BROKER = "TENDRIL_AMQP_URL";

  private ExternalServerUrls() {}

  static Optional<String> database() {
    return variable(DATABASE).map(url -> tryDatabase(withCredentials(url)));
  }

  static Optional<String> broker() {
    return variable(BROKER).map(ExternalServerUrls::tryBroker);
  }

  private static String withCredentials(String url) {
    var whole = new StringBuilder(url);
    for (String part : List.of("user", "password")) {
      Optional<String> value = variable("TENDRIL_DB_" + part.toUpperCase(Locale.ROOT));
      if (value.isPresent()) {
        whole.append(whole.indexOf("?") < 0 ? '?' : '&');
        whole.append(part).append('=').append(URLEncoder.encode(value.get(), UTF_8));
      }
    }
    return whole.toString();
  }

  private static String tryDatabase(String url) {
    try {
      DriverManager.getDriver(url);
    } catch (SQLException e) {
      throw new StartupException(
          DATABASE + " must look like jdbc:postgresql://HOST:5432/NAME?user=USER&password=SECRET",
          e);
    }
    try {
      DriverManager.getConnection(url).close();
      return url;
    } catch (SQLException e) {
      throw unreachable(DATABASE, e);
    }
  }

  private static String tryBroker(String url) {
    try {
      BrokerUrl broker = BrokerUrl.parse(url);
      broker.client().setConnectionTimeout(10_000);
      broker.client().newConnection(broker.nodes()).close();
      return url;
    } catch (IllegalArgumentException | GeneralSecurityException e) {
      throw new StartupException(BROKER + " must look like amqp://USER:SECRET@HOST:5672/VHOST", e);
    } catch (IOException | TimeoutException e) {
      throw unreachable(BROKER, e);
    }
  }

  private static StartupException unreachable(String variable, Exception fault) {
    Throwable cause = NestedExceptionUtils.getMostSpecificCause(fault);
    return new StartupException("cannot connect to " + variable + ": " + cause.getMessage(), fault);
  }

  private static Optional<String> variable(String name) {
    return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isBlank());
  }
}
