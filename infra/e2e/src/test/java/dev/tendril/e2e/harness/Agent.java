package dev.tendril.e2e.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** An agent that {@code ./tendril agent} runs. Its folder stays under target, to be read. */
public final class Agent implements AutoCloseable {
  private static final Pattern READY = Pattern.compile("The agent is ready at (\\S+)\\n");

  private final Path folder;
  private final URI hub;
  private final String key;
  private final List<Object> flags = new ArrayList<>();
  private String settings = "";
  private Run run;
  private URI url;

  /** Not yet started. {@code hub} may be a {@link Link}'s address. */
  public Agent(URI hub, String key) {
    this.hub = hub;
    this.key = key;
    try {
      folder =
          Files.createTempDirectory(
              Files.createDirectories(Checkout.file("infra/e2e/target/agents")), "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Makes the key of an agent that may write to these sources. */
  public static String newKey(Hub hub, String site, String... sources) {
    return hub.admin()
        .post(
            "/v1/keys",
            Map.of("name", site + " agent", "role", "agent", "site", site, "sources", sources))
        .expect(201)
        .field("key");
  }

  /** Sets the text of its YAML file, in which paths start at {@link #folder}. */
  public Agent configure(String yaml) {
    settings = yaml;
    return this;
  }

  /** Adds to its command line. */
  public Agent flags(Object... more) {
    flags.addAll(List.of(more));
    return this;
  }

  /**
   * Starts it, on a port of its choice, and waits until it serves. It need not have met its hub.
   */
  public Agent start() {
    Path file = folder.resolve("agent.yaml");
    try {
      Files.writeString(file, settings);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    var arguments =
        new ArrayList<Object>(
            List.of(
                "agent",
                "--config",
                file,
                "--hub",
                hub,
                "--key",
                key,
                "--data",
                data(),
                "--port",
                0));
    arguments.addAll(flags);
    run = Run.tendril(Map.of(), arguments.toArray()).awaitText("The agent is ready at ");
    Matcher ready = Patience.eventually().until(() -> READY.matcher(run.out()), Matcher::find);
    url = URI.create(ready.group(1));
    return this;
  }

  /** Holds its YAML file and its data folder. */
  public Path folder() {
    return folder;
  }

  public Path data() {
    return folder.resolve("data");
  }

  /** A restart changes it, since a port that was let go may be taken by anything. */
  public URI url() {
    return url;
  }

  /** Calls it with its own key. */
  public Client client() {
    return Client.of(url).withKey(key);
  }

  /** Calls it with the key of one of the hub's clients. */
  public Client as(Client holder) {
    return new Client(url, holder.headers());
  }

  /** Its {@code id}, {@code online}, {@code figures} and {@code faults}. */
  public JsonNode status() {
    return client().get("/v1/status").ok().json();
  }

  public long figure(String name) {
    return status().path("figures").path(name).asLong(0);
  }

  /** Waits until it knows the key, as it does soon after it has reached the hub. */
  public Client awaitKey(Client holder) {
    Patience.eventually().until(() -> as(holder).get("/v1/status").status() != 401);
    return as(holder);
  }

  /** Waits until the hub has confirmed all that it has accepted. */
  public void awaitDrained() {
    Patience.eventually().until(() -> figure("outbox.bytes") == 0);
  }

  /** What it has printed since it last started. */
  public Run console() {
    return run;
  }

  /** Sends SIGKILL. {@link #start} brings it back. */
  public void kill() {
    run.kill();
  }

  /** Stops it with SIGTERM. */
  @Override
  public void close() {
    if (run != null) {
      run.close();
    }
  }
}
