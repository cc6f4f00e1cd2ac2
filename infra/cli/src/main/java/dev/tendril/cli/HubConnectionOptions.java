package dev.tendril.cli;

import dev.tendril.cli.client.CommandFailedException;
import dev.tendril.cli.client.HubApiClient;
import dev.tendril.cli.client.PinnedTrustManager;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Command-line options for the hub's URL, the API key and the certificate to trust. */
final class HubConnectionOptions {
  private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "[::1]");

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "The hub (default: $TENDRIL_URL, else the local one).")
  @Nullable String url;

  @Option(
      names = "--key",
      paramLabel = "KEY",
      description = "Your key (default: $TENDRIL_KEY, else the local hub's admin key).")
  @Nullable String key;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "The local hub's folder (default: ~/.tendril).")
  @Nullable Path data;

  @Option(
      names = "--certificate",
      paramLabel = "FILE",
      description =
          "Trust this PEM certificate of the hub or its authority (default: $TENDRIL_CERTIFICATE).")
  @Nullable String certificate;

  HubApiClient open() throws IOException {
    Path folder = folder();
    Path noted = folder.resolve("run/url");
    String local = Files.exists(noted) ? Files.readString(noted).strip() : "http://127.0.0.1:8080";
    URI hub = parse(given(url, "TENDRIL_URL").orElse(local));

    String secret = given(key, "TENDRIL_KEY").orElse(null);
    boolean here = hub.toString().equals(local) || LOOPBACK.contains(hub.getHost());
    if (secret == null) {
      // Never send the local admin key to another machine.
      if (!here) {
        throw new CommandFailedException("give the key for " + hub + " with --key or TENDRIL_KEY");
      }
      Path file = folder.resolve("admin.key");
      if (!Files.exists(file)) {
        throw new CommandFailedException(
            "there is no " + file + "; start a hub with `tendril up`, or give --data or --key");
      }
      secret = Files.readString(file).strip();
    }
    if (!secret.matches("\\p{Graph}+")) {
      throw new CommandFailedException("the key holds spaces or other characters that no key has");
    }
    Path own = folder.resolve("run/certificate.pem");
    Path fallback = here && Files.exists(own) ? own : null;
    Path trusted = given(certificate, "TENDRIL_CERTIFICATE").map(Path::of).orElse(fallback);
    return new HubApiClient(
        hub, secret, trusted == null ? null : PinnedTrustManager.contextFor(trusted));
  }

  /** The path of the local admin.key, unless an option or the environment gives the key. */
  Optional<Path> keyFile() {
    return given(key, "TENDRIL_KEY").isPresent()
        ? Optional.empty()
        : Optional.of(folder().resolve("admin.key"));
  }

  private Path folder() {
    return data != null ? data : Path.of(System.getProperty("user.home"), ".tendril");
  }

  /** The option's value, or else (unless --data is given) the environment variable's. */
  private Optional<String> given(@Nullable String option, String variable) {
    return Optional.ofNullable(option != null || data != null ? option : System.getenv(variable))
        .map(String::strip)
        .filter(value -> !value.isEmpty());
  }

  private static URI parse(String text) {
    if (text.matches("https?://[\\w.:\\[\\]/~-]+") && URI.create(text).getHost() != null) {
      return URI.create(text);
    }
    throw new CommandFailedException(
        "'" + text + "' is no hub's address; write it like http://127.0.0.1:8080");
  }
}
