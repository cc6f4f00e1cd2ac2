package dev.tendril.embedded;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import org.apache.commons.io.file.PathUtils;

/**
 * Qpid Broker-J on loopback, keeping its queues in the schema {@code broker} of a PostgreSQL
 * database. It has a process of its own because Qpid cannot go on once its store has failed.
 */
public final class EmbeddedBroker implements RestartableServer {
  private static final String NAME = "broker";
  private static final long LEAST_HEAP_MB = 1_024;

  private final Path work;
  private final String password;
  private final int port;
  private final ChildProcess child;

  public EmbeddedBroker(HubDataFolder folder, String databaseUrl) throws IOException {
    work = folder.run(NAME);
    password = folder.secret(NAME);
    port = folder.port(NAME);
    var arguments =
        List.of(
            "-XX:+UseSerialGC",
            // Use only the quick JIT compiler: most time is spent in the kernel and the database.
            "-XX:TieredStopAtLevel=1",
            "-Xms32m",
            // The heap holds an entry per queued message; with too little, a restart fails.
            "-Xmx" + Math.max(LEAST_HEAP_MB, Runtime.getRuntime().maxMemory() >> 20) + "m",
            // Message bodies use direct memory, up to the threshold set in broker.json.
            "-XX:MaxDirectMemorySize=512m",
            "-Dlogback.configurationFile=dev/tendril/embedded/broker-logback.xml",
            "-Dqpid.work_dir=" + work,
            "-Dqpid.amqp_port=" + port,
            EmbeddedBrokerMain.class.getName());
    var environment = new HashMap<String, String>();
    environment.put("CLASSPATH", System.getProperty("java.class.path"));
    environment.put(QpidJdbcPoolFactory.URL_VARIABLE, databaseUrl);
    environment.put("TENDRIL_BROKER_PASSWORD", password);
    List<String> command = ChildProcess.java(folder, arguments);
    child = new ChildProcess(NAME, folder, ChildProcess.Signal.TERM, command, environment);
  }

  /** The AMQP URL, with user and password. */
  public String url() {
    return "amqp://tendril:%s@127.0.0.1:%d/tendril".formatted(password, port);
  }

  @Override
  public ChildProcess child() {
    return child;
  }

  @Override
  public void start() throws IOException, InterruptedException {
    // Delete Qpid's saved copy of broker.json, or Qpid would ignore this release's file.
    if (Files.exists(work)) {
      PathUtils.deleteDirectory(work);
    }
    Files.createDirectory(work);
    child.start();
    child.await(() -> Files.exists(work.resolve(EmbeddedBrokerMain.READY_FILE)));
  }
}
