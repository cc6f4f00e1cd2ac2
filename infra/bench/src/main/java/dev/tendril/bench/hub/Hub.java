package dev.tendril.bench.hub;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A hub that {@code tendril up} runs in a new folder, or the one in {@code TENDRIL_BENCH_DATA}. */
final class Hub implements AutoCloseable {
  private final Path data;
  private final @Nullable Process own;

  private Hub(Path data, @Nullable Process own) {
    this.data = data;
    this.own = own;
  }

  static Hub start() throws IOException {
    String running = System.getenv("TENDRIL_BENCH_DATA");
    if (running != null) {
      return new Hub(Path.of(running), null);
    }
    Path data = Files.createTempDirectory("tendril-bench");
    Process up =
        new ProcessBuilder(script().toString(), "up", "--data=" + data, "--port=0")
            .redirectError(Redirect.INHERIT)
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(up::destroy));
    BufferedReader printed = up.inputReader(UTF_8);
    if (printed.lines().noneMatch(line -> line.startsWith("Tendril is "))) {
      throw new IOException("The hub did not start. Its logs are in " + data.resolve("logs"));
    }
    return new Hub(data, up);
  }

  Api admin() throws IOException {
    return new Api(URI.create(read("run/url")), read("admin.key"));
  }

  /** The baselines' tables go into a schema of their own, on the hub's server. */
  Connection database() throws IOException, SQLException {
    return DriverManager.getConnection(read("run/database.url"));
  }

  @Override
  public void close() throws IOException {
    if (own != null) {
      own.destroy();
      own.onExit().join();
      try (Stream<Path> files = Files.walk(data)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }

  /** This jar, which is first on the class path, is in the checkout's infra/bench/target. */
  private static Path script() {
    String jar = System.getProperty("java.class.path").split(File.pathSeparator, 2)[0];
    return Path.of(jar).resolveSibling("../../../tendril").normalize();
  }

  private String read(String file) throws IOException {
    return Files.readString(data.resolve(file)).strip();
  }
}
