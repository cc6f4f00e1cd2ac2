package dev.tendril.web.webhooks;

import dev.tendril.model.Invalid;
import dev.tendril.model.Names;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Set;

/**
 * The hosts that an admin has allowed, each alone (any port) or with a port. Names are compared as
 * written, and never resolved: a second name for a host is another host.
 */
public record AllowedHosts(Set<String> hosts) {
  /** Where view-service publishes them. */
  public static final String PATH = "/internal/webhook-hosts";

  /** What an admin typed, in the form that is kept. */
  public static String entry(String typed) {
    try {
      URI url = new URI("http://" + typed);
      String entry = url.getPort() < 0 ? url.getHost() : url.getHost() + ":" + url.getPort();
      if (typed.equals(entry) && typed.length() <= 260 && url.getPort() <= 65_535) {
        return Names.fold(typed);
      }
    } catch (URISyntaxException expected) {
      // Refused below.
    }
    throw new Invalid(
        "'%s' is not a host. Write a name or an address, with or without a port, such as hooks.example.com or 10.0.0.5:8443."
            .formatted(Names.excerpt(typed)));
  }

  void check(URI url) {
    String host = Names.fold(url.getHost());
    int usual = url.getScheme().equalsIgnoreCase("https") ? 443 : 80;
    String withPort = host + ":" + (url.getPort() < 0 ? usual : url.getPort());
    if (!hosts.contains(host) && !hosts.contains(withPort)) {
      throw new Invalid(
          "The host %s is not allowed for webhooks. An admin can allow it with PUT /v1/webhook-hosts/%s."
              .formatted(withPort, withPort));
    }
  }
}
