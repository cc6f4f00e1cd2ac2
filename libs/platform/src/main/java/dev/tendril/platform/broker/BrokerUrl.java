package dev.tendril.platform.broker;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.ConnectionFactory;
import java.net.URISyntaxException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;

/**
 * An AMQP URL, which may name the nodes of a cluster: {@code amqp://user:password@a,b:5673/vhost}.
 *
 * @param client has the credentials, the virtual host and TLS
 */
public record BrokerUrl(ConnectionFactory client, List<Address> nodes) {
  private static final Pattern PARTS =
      Pattern.compile("(?<before>(?i:amqps?)://([^/@]*@)?)(?<hosts>[^/?@]+)(?<after>([/?].*)?)");

  /** Throws an {@link IllegalArgumentException} that does not repeat the URL and its password. */
  public static BrokerUrl parse(String url) throws GeneralSecurityException {
    Matcher parts = PARTS.matcher(url);
    if (!parts.matches()) {
      throw malformed();
    }
    ConnectionFactory client = new ConnectionFactory();
    List<Address> nodes = new ArrayList<>();
    for (String host : parts.group("hosts").split(",", -1)) {
      if (host.isBlank()) {
        throw malformed();
      }
      client = client(parts.group("before") + host.strip() + parts.group("after"));
      nodes.add(new Address(client.getHost(), client.getPort()));
    }
    return new BrokerUrl(client, List.copyOf(nodes));
  }

  private static ConnectionFactory client(String url) throws GeneralSecurityException {
    ConnectionFactory client = new ConnectionFactory();
    if (url.regionMatches(true, 0, "amqps", 0, 5)) {
      client.useSslProtocol(SSLContext.getDefault());
      client.enableHostnameVerification();
    }
    try {
      client.setUri(url);
    } catch (URISyntaxException | IllegalArgumentException e) {
      throw malformed();
    }
    if (client.getVirtualHost().isEmpty()) {
      client.setVirtualHost("/");
    }
    return client;
  }

  private static IllegalArgumentException malformed() {
    return new IllegalArgumentException(
        "TENDRIL_AMQP_URL must read amqp://user:password@host:port/vhost");
  }
}
