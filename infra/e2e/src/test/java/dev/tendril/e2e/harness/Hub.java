package dev.tendril.e2e.harness;

import static dev.tendril.e2e.harness.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * A hub that {@code ./tendril up} runs. System properties shape the shared one:
 *
 * <ul>
 *   <li>{@code e2e.split}: a process for each service;
 *   <li>{@code e2e.servers=DIR}: on the RabbitMQ and PostgreSQL that {@code .ci/servers DIR} runs;
 *   <li>{@code e2e.without=a,b}: without those services;
 *   <li>{@code e2e.data=DIR}: the hub that is running in DIR; tests that restart it are skipped.
 * </ul>
 */
public final class Hub implements AutoCloseable {
  public static final boolean SPLIT = Boolean.getBoolean("e2e.split");
  public static final boolean ATTACHED = System.getProperty("e2e.data") != null;

  public static final List<String> SERVICES =
      List.of("gateway", "ingest", "filter", "lifelog", "view", "query", "notification");
  private static final List<String> SEPARABLE = List.of("filter", "query", "notification");

  private static Hub shared;

  private final Path data;
  private final Map<String, String> environment;
  private final List<String> options;
  private final List<Run> joined = new CopyOnWriteArrayList<>();
  private Run up;
  private boolean separated;

  private Hub(Path data, Map<String, String> environment, List<String> options) {
    this.data = data;
    this.environment = environment;
    this.options = options;
  }

  /** The one hub of this run. Use type, source and service names that no other class uses. */
  public static synchronized Hub shared() {
    if (shared == null && ATTACHED) {
      shared =
          new Hub(Path.of(System.getProperty("e2e.data")).toAbsolutePath(), Map.of(), List.of());
    } else if (shared == null) {
      var options = new ArrayList<>(SPLIT ? List.of("--split") : List.<String>of());
      if (System.getProperty("e2e.without") != null) {
        options.add("--without=" + System.getProperty("e2e.without"));
      }
      shared = new Hub(emptyFolder("hub"), Faults.environment(), options);
      shared.start();
    }
    assertThat(shared.up == null || shared.up.isAlive())
        .as("The hub ended: %s", shared.up)
        .isTrue();
    return shared;
  }

  /** Another hub, not yet started. A start is dear: use the shared one where it will do. */
  public static Hub own(String name, Map<String, String> environment) {
    return new Hub(emptyFolder(name), environment, List.of());
  }

  /** The same with a process for each service, in a folder that the caller has prepared. */
  public static Hub split(Path data, Map<String, String> environment) {
    return new Hub(data, environment, List.of("--split"));
  }

  public Path data() {
    return data;
  }

  public URI url() {
    return URI.create(read("run/url"));
  }

  public String adminKey() {
    return read("admin.key");
  }

  public Client anonymous() {
    return Client.of(url());
  }

  public Client admin() {
    return anonymous().withKey(adminKey());
  }

  /** A connection that sees every service's schema. */
  public Connection database() throws SQLException {
    return DriverManager.getConnection(read("run/database.url"));
  }

  /** All that its processes have logged. */
  public String logs() throws IOException {
    var text = new StringBuilder();
    try (var files = Files.newDirectoryStream(data.resolve("logs"))) {
      for (Path file : files) {
        text.append(new String(Files.readAllBytes(file), UTF_8));
      }
    }
    return text.toString();
  }

  /** Starts a client command, as the admin; follow it with {@code exits(0).out()}. */
  public Run cli(Object... arguments) {
    return Run.tendril(
        Map.of("TENDRIL_URL", url().toString(), "TENDRIL_KEY", adminKey()), arguments);
  }

  /** The live instances of a service, each with its {@code url} and {@code pid}. */
  public List<JsonNode> instances(String service) {
    return admin().all("/v1/instances").stream()
        .filter(instance -> instance.path("service").asString().equals(service))
        .toList();
  }

  /** Starts one more instance of a service, and waits until the gateway knows that it is ready. */
  public Run join(String service, String... javaOptions) {
    String java = "-XX:TieredStopAtLevel=1 " + String.join(" ", javaOptions);
    Run instance =
        Run.tendril(
            Map.of("TENDRIL_JAVA_OPTS", java), "service", service, "--data", data, "--port", 0);
    joined.add(instance);
    instance.awaitText("has joined");
    eventually()
        .until(
            () ->
                instances(service).stream()
                    .anyMatch(
                        each ->
                            each.path("pid").asLong() == instance.pid()
                                && each.path("ready").asBoolean()));
    return instance;
  }

  /** Gives filter, query and notification a process each, so that they can fail alone. */
  public void separateServices() {
    if (!isSplit() && !separated) {
      close();
      start("--without=" + String.join(",", SEPARABLE));
      SEPARABLE.parallelStream().forEach(this::join);
      separated = true;
    }
    awaitReady();
  }

  /** Brings back a service that was killed. Under --split the launcher does so unaided. */
  public void revive(String service, long killedPid) {
    if (!isSplit()) {
      join(service);
    }
    eventually()
        .ignoreExceptions() // It may be the gateway.
        .until(
            () ->
                instances(service).stream()
                    .anyMatch(
                        each ->
                            each.path("pid").asLong() != killedPid
                                && each.path("ready").asBoolean()));
    awaitReady();
  }

  /** Waits until a process that was killed is no longer listed, so that no later test picks it. */
  public void awaitForgotten(String service, long killedPid) {
    eventually().until(() -> !pids(service).contains(killedPid));
  }

  /** The processes in which a service runs. */
  public List<Long> pids(String service) {
    return instances(service).stream().map(instance -> instance.path("pid").asLong()).toList();
  }

  /** What {@code up} has printed since it last started. */
  public Run console() {
    assumeTrue(up != null, "This test needs a hub that the suite has started");
    return up;
  }

  /** Starts it with more options, on the port that it had, and waits until it serves. */
  public Hub start(String... more) {
    int port = Files.exists(data.resolve("run/url")) ? url().getPort() : 0;
    var arguments = new ArrayList<Object>(List.of("up", "--data", data, "--port", port));
    arguments.addAll(options);
    arguments.addAll(List.of(more));
    up = Run.tendril(environment, arguments.toArray());
    up.awaitText("Tendril is ");
    // With a service left out the hub is never ready, so the launcher has not waited for that.
    String without = String.join(" ", options) + String.join(" ", more);
    for (String service : SERVICES) {
      eventually().ignoreExceptions().until(() -> without.contains(service) || isServing(service));
    }
    return this;
  }

  /** Waits until all seven services are ready, as after a fault. */
  public void awaitReady() {
    eventually()
        .atMost(Patience.START)
        .ignoreExceptions()
        .until(() -> anonymous().get("/actuator/health/readiness").status() == 200);
  }

  /** Stops it, and the instances that joined it, with SIGTERM. */
  @Override
  public void close() {
    Run running = console();
    joined.forEach(Run::close);
    joined.clear();
    separated = false;
    running.close();
  }

  /** The pid of "hub", "postgres", "broker" or, under --split, a service. */
  public long pid(String name) {
    return Long.parseLong(read("run/" + name + ".pid"));
  }

  /** The launcher, all that it has started, and the instances that joined. */
  public List<ProcessHandle> processes() {
    return Stream.concat(Stream.of(console()), joined.stream())
        .filter(Run::isAlive)
        .map(Run::handle)
        .flatMap(parent -> Stream.concat(Stream.of(parent), parent.descendants()))
        .toList();
  }

  /** The one among {@link #processes} with this pid, and never a stranger. */
  public ProcessHandle process(long pid) {
    return processes().stream()
        .filter(process -> process.pid() == pid)
        .findFirst()
        .orElseThrow(() -> new AssertionError("The hub has no process " + pid));
  }

  public boolean isSplit() {
    return options.contains("--split");
  }

  private boolean isServing(String service) {
    return instances(service).stream().anyMatch(instance -> instance.path("ready").asBoolean());
  }

  private String read(String file) {
    try {
      return Files.readString(data.resolve(file)).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Under target, where the logs stay to be read after the run. */
  private static Path emptyFolder(String name) {
    Path folder = Checkout.file("infra/e2e/target/" + name);
    new Run(List.of("rm", "-rf", folder.toString()), Map.of()).exits(0);
    return folder;
  }
}
