package dev.tendril.e2e.harness;

import static dev.tendril.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tendril.testkit.Await;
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

/** A hub that {@code ./tendril up} runs. {@link TestHubs} gives those that classes reuse. */
public final class HubProcess implements AutoCloseable {
  public static final List<String> SERVICES =
      List.of("gateway", "ingest", "filter", "lifelog", "view", "query", "notification");
  private static final List<String> SEPARABLE = List.of("filter", "query", "notification");

  /** Held while a start writes the class archive, so that the other starts can use it. */
  private static final Object CLASS_ARCHIVE = new Object();

  private final Path data;
  private final Map<String, String> environment;
  private final List<String> options;
  private final List<CommandRun> joined = new CopyOnWriteArrayList<>();
  private CommandRun up;
  private boolean attached;
  private boolean separated;

  private HubProcess(Path data, Map<String, String> environment, List<String> options) {
    this.data = data;
    this.environment = environment;
    this.options = options;
  }

  /** A hub that was running in this folder before the tests began. */
  static HubProcess attached(Path data) {
    var hub = new HubProcess(data, Map.of(), List.of());
    hub.attached = true;
    return hub;
  }

  /** A new hub, not yet started. A start is slow, so prefer one of {@link TestHubs}. */
  public static HubProcess own(String name, Map<String, String> environment, String... options) {
    return new HubProcess(emptyFolder(name), environment, List.of(options));
  }

  /** A new hub with a process for each service, in a folder that the caller has prepared. */
  public static HubProcess split(Path data, Map<String, String> environment) {
    return new HubProcess(data, environment, List.of("--split"));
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

  public ApiClient anonymous() {
    return ApiClient.of(url());
  }

  public ApiClient admin() {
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
  public CommandRun cli(Object... arguments) {
    return CommandRun.tendril(adminEnvironment(), arguments);
  }

  /** Starts shell commands in a folder, as this hub's admin. The first that fails ends them. */
  public CommandRun shell(Path folder, String commands) {
    return new CommandRun(
        List.of("sh", "-ec", "cd \"$0\"\n" + commands, folder.toString()), adminEnvironment());
  }

  private Map<String, String> adminEnvironment() {
    return Map.of("TENDRIL_URL", url().toString(), "TENDRIL_KEY", adminKey());
  }

  /** Applies files under {@code examples}, whose names the calling class may then redefine. */
  public void applyExamples(String... files) {
    DefinedNames.allowExamples();
    Stream<Path> paths = Stream.of(files).map(file -> ProjectFiles.file("examples/" + file));
    cli(Stream.concat(Stream.of("apply"), paths).toArray()).exits(0);
  }

  /** The live instances of a service, each with its {@code url} and {@code pid}. */
  public List<JsonNode> instances(String service) {
    return admin().all("/v1/instances").stream()
        .filter(instance -> instance.path("service").asString().equals(service))
        .toList();
  }

  /** Starts one more instance of a service, and waits until the gateway knows that it is ready. */
  public CommandRun join(String service, String... javaOptions) {
    String java = CommandRun.JAVA_OPTIONS + " " + String.join(" ", javaOptions);
    CommandRun instance =
        CommandRun.tendril(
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

  synchronized HubProcess ensureStarted() {
    if (up == null && !attached) {
      start();
    }
    assertThat(attached || up.isAlive()).as("The hub ended: %s", up).isTrue();
    return this;
  }

  /** Gives filter, query and notification a process each, so that they can fail alone. */
  synchronized HubProcess separateServices() {
    if (!isSplit() && !separated) {
      if (up != null || attached) {
        close();
      }
      start("--without=" + String.join(",", SEPARABLE));
      SEPARABLE.parallelStream().forEach(this::join);
      separated = true;
    }
    ensureStarted().awaitReady();
    return this;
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
  public CommandRun console() {
    assumeTrue(up != null, "This test needs a hub that the suite has started");
    return up;
  }

  /** Starts it with more options, on the port that it had, and does not wait until it serves. */
  public CommandRun launch(String... more) {
    int port = Files.exists(data.resolve("run/url")) ? url().getPort() : 0;
    var arguments = new ArrayList<Object>(List.of("up", "--data", data, "--port", port));
    arguments.addAll(options);
    arguments.addAll(List.of(more));
    up = CommandRun.tendril(environment, arguments.toArray()).awaitText("Starting Tendril");
    return up;
  }

  /** Launches it, and waits until it serves. */
  public HubProcess start(String... more) {
    synchronized (CLASS_ARCHIVE) {
      launch(more);
      awaitClassArchive();
    }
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
        .atMost(Await.START)
        .ignoreExceptions()
        .until(() -> anonymous().get("/actuator/health/readiness").status() == 200);
  }

  /** Stops it, and the instances that joined it, with SIGTERM. */
  @Override
  public void close() {
    CommandRun running = console();
    joined.forEach(CommandRun::close);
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
        .filter(CommandRun::isAlive)
        .map(CommandRun::handle)
        .flatMap(parent -> Stream.concat(Stream.of(parent), parent.descendants()))
        .toList();
  }

  /** Looks only among {@link #processes}, so that a test cannot kill an unrelated process. */
  public ProcessHandle process(long pid) {
    return processes().stream()
        .filter(process -> process.pid() == pid)
        .findFirst()
        .orElseThrow(() -> new AssertionError("The hub has no process " + pid));
  }

  public boolean isSplit() {
    return options.contains("--split");
  }

  /** Returns at once unless this is the machine's first start, which writes the archive. */
  private void awaitClassArchive() {
    if (up.handle().info().commandLine().orElse("").contains("-Dtendril.archive=")) {
      up.awaitText("Tendril is ");
      eventually()
          .atMost(Await.START)
          .ignoreExceptions() // Until its pid file appears.
          .until(
              () ->
                  ProcessHandle.of(pid("class-archive"))
                      .filter(FaultInjector::isRunning)
                      .isEmpty());
    }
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
    Path folder = ProjectFiles.file("infra/e2e/target/hubs/" + name);
    new CommandRun(List.of("rm", "-rf", folder.toString()), Map.of()).exits(0);
    return folder;
  }
}
