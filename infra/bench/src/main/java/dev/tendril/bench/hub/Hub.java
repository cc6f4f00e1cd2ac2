package dev.tendril.bench.hub;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.tendril.bench.Program;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A hub that {@code tendril up} runs in a new folder, or the one in {@code TENDRIL_BENCH_DATA}. */
final class Hub implements AutoCloseable {
  private final Path data;
  private final @Nullable Program own;

  private Hub(Path data, @Nullable Program own) {
    this.data = data;
    this.own = own;
  }

  static Hub start() throws IOException, InterruptedException {
    String running = System.getenv("TENDRIL_BENCH_DATA");
    if (running != null) {
      return new Hub(Path.of(running), null);
    }
    Path data = Files.createTempDirectory("tendril-bench");
    Pattern ready = Pattern.compile("(Tendril is )");
    return new Hub(
        data, new Program(data.resolve("up.log"), "", ready, "up", "--data", data, "--port", 0));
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
      own.stop();
      MoreFiles.deleteRecursively(data, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  private String read(String file) throws IOException {
    return Files.readString(data.resolve(file)).strip();
  }
}
