package dev.tendril.standalone;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tendril.embedded.EmbeddedBroker;
import dev.tendril.embedded.EmbeddedPostgres;
import dev.tendril.embedded.HubDataFolder;
import dev.tendril.embedded.StartupException;
import dev.tendril.model.HubComponent;
import dev.tendril.standalone.demo.DemoRunner;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "up", description = "Run a hub in the foreground, until Ctrl-C or SIGTERM.")
final class StartHubCommand extends ForegroundCommand {
  private static final long ROUND_MILLIS = 200;

  @Mixin HubLaunchOptions options = new HubLaunchOptions();

  @Option(
      names = "--demo",
      description = "Load the examples, simulate a site, and print a link to the console.")
  boolean demo;

  @Option(names = "--split", description = "Run each service in a process of its own.")
  boolean split;

  @Option(
      names = "--without",
      split = ",",
      paramLabel = "NAME",
      description = "Leave these services to `tendril service`: ${COMPLETION-CANDIDATES}.")
  Set<HubComponent> without = EnumSet.noneOf(HubComponent.class);

  @Override
  void run() throws IOException, InterruptedException {
    if (demo && options.tls.given()) {
      throw new StartupException(
          "the demo's phones and agents speak plain HTTP; leave out --demo, or TLS");
    }
    ClassDataArchiveBuilder archive = closeOnExit(new ClassDataArchiveBuilder());
    HubDataFolder folder = HubDataFolder.at(options.data.path);
    closeOnExit(DataFolderLock.take(folder));
    if (!without.contains(HubComponent.GATEWAY)) {
      options.check();
    }
    ObjectStoreVariables.publish(folder, System.getenv());
    SharedLoggingSystem.sendTo(folder.log("hub"));

    ProcessSupervisor supervisor = closeOnExit(new ProcessSupervisor(folder));
    ServiceUrlsAndKeys connections = startServers(folder, supervisor);
    HubDataFolder.write(folder.run("url"), options.url() + "\n");
    options.tls.publish(folder);
    var contexts = closeOnExit(new InProcessServiceRunner(folder.log("hub")));
    var processes = new ArrayList<ServiceProcess>();
    for (HubComponent service : HubComponent.values()) {
      if (without.contains(service)) {
        continue;
      }
      if (split) {
        processes.add(ServiceProcess.of(service, folder, connections.settings(service, options)));
      } else {
        contexts.start(service, connections.settings(service, options));
      }
    }
    supervisor.start(processes);

    var hub = options.tls.client(options.url(), connections.adminKey());
    while (!contexts.started() || (without.isEmpty() && !hub.isReady())) {
      supervisor.requireAllAlive();
      MILLISECONDS.sleep(ROUND_MILLIS);
    }
    announce(folder);
    archive.make(folder);
    if (demo) {
      Path data = folder.root().resolve("demo");
      closeOnExit(DemoRunner.start(options.url(), connections.adminKey(), data, System.out));
    }
    while (true) {
      supervisor.restartDead();
      MILLISECONDS.sleep(ROUND_MILLIS);
    }
  }

  private ServiceUrlsAndKeys startServers(HubDataFolder folder, ProcessSupervisor supervisor)
      throws IOException, InterruptedException {
    Optional<String> ownDatabase = ExternalServerUrls.database();
    Optional<String> ownBroker = ExternalServerUrls.broker();
    System.out.println("Starting Tendril in " + folder.root());
    String databaseUrl = ownDatabase.orElse(null);
    if (databaseUrl == null) {
      var postgres = new EmbeddedPostgres(folder);
      supervisor.start(List.of(postgres));
      databaseUrl = postgres.url();
    }
    String brokerUrl = ownBroker.orElse(null);
    if (brokerUrl == null) {
      var broker = new EmbeddedBroker(folder, databaseUrl);
      supervisor.start(List.of(broker));
      brokerUrl = broker.url();
    }
    return ServiceUrlsAndKeys.publish(folder, databaseUrl, brokerUrl);
  }

  private void announce(HubDataFolder folder) {
    System.out.printf(
        """
        Tendril is %s at %s (%.1f s)
          Console    %2$s/
          API        %2$s/swagger-ui.html
          Admin key  %s
          Logs       %s
        """,
        without.isEmpty() ? "ready" : "running without " + without,
        options.url(),
        ManagementFactory.getRuntimeMXBean().getUptime() / 1000.0,
        ServiceUrlsAndKeys.adminKeyFile(folder),
        folder.root().resolve("logs"));
  }
}
