package dev.tendril.e2e.installation;

import static dev.tendril.testkit.Await.eventually;
import static java.nio.file.attribute.PosixFilePermissions.fromString;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.CommandRun;
import dev.tendril.e2e.harness.ProjectFiles;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The archive, as a user has it who is not root, and has neither Maven nor a JDK. */
@ResourceLock("demo") // Two demos at once may choose the same ports for their agents.
class ArchiveIT {
  private static final String VERSION = System.getProperty("e2e.version");

  /** Every JRE has these. */
  private static final String MODULES =
      "java.se,jdk.charsets,jdk.crypto.ec,jdk.httpserver,jdk.management,jdk.net,jdk.unsupported";

  /** All that the script and the hub may find on the path. */
  private static final List<String> PROGRAMS =
      List.of("bash", "cksum", "cut", "dirname", "locale", "mkdir", "nice", "readlink", "touch");

  @TempDir static Path temporary;
  private static Path home;
  private static Path unpacked;

  @BeforeAll
  static void unpack() throws IOException {
    Path archive = ProjectFiles.file("infra/standalone/target/tendril-" + VERSION + ".tar.gz");
    assumeTrue(Files.exists(archive) || "true".equals(System.getenv("CI")), "Run mvn package");
    Files.setPosixFilePermissions(temporary, fromString("rwxr-xr-x"));
    home = Files.createDirectory(temporary.resolve("a user"));
    Files.setPosixFilePermissions(home, fromString("rwxrwxrwx"));
    CommandRun.program("tar", "-xzf", archive, "-C", home).exits(0);
    unpacked = home.resolve("tendril-" + VERSION);

    Path jlink = Path.of(System.getProperty("java.home"), "bin", "jlink");
    CommandRun.program(jlink, "--add-modules", MODULES, "--output", home.resolve("jre")).exits(0);
    // A JRE comes with this class-data archive, and starts slowly without it.
    CommandRun.program(home.resolve("jre/bin/java"), "-Xshare:dump").exits(0);
    Path bin = Files.createDirectory(home.resolve("bin"));
    for (String program : PROGRAMS) {
      String found = CommandRun.program("bash", "-c", "type -P " + program).exits(0).out().strip();
      Files.copy(Path.of(found), bin.resolve(program));
    }
    Files.createSymbolicLink(bin.resolve("java"), home.resolve("jre/bin/java"));
    Files.createSymbolicLink(bin.resolve("tendril"), unpacked.resolve("bin/tendril"));
  }

  @Test
  void itRunsTheDemoTheCommandsAndAnAgent() throws IOException {
    try (CommandRun up = tendril("up", "--demo", "--port=0")) {
      up.awaitText("Alice's phone");
      URI url = URI.create(Files.readString(home.resolve(".tendril/run/url")).strip());
      String adminKey = Files.readString(home.resolve(".tendril/admin.key")).strip();
      ApiClient admin = ApiClient.of(url).withKey(adminKey);
      eventually().until(() -> !admin.query("SELECT id FROM DemoWorker").isEmpty());

      Path places = unpacked.resolve("examples/restaurants/restaurants.csv");
      tendril("import", places, "--source", "places", "--type", "Place", "--time", "now").exits(0);
      assertThat(tendril("query", "SELECT name FROM Place LIMIT 3").exits(0).out())
          .contains("name");
      assertThat(admin.query("SELECT id FROM Place"))
          .hasSize(Files.readAllLines(places).size() - 1);

      String key =
          tendril("key", "create", "shed", "--role=agent", "--site=farm").exits(0).out().strip();
      try (CommandRun agent =
          tendril("agent", "--hub", url, "--key", key, "--port=0", "--mesh-port=0")) {
        agent.awaitText("The agent is ready at ");
        eventually().until(() -> admin.all("/v1/topology?site=farm").size() == 1);
      }
    }
  }

  @Test
  void itHoldsEachJarOnceAndNoBaseline() throws IOException {
    assertThat(unpacked.resolve("LICENSE")).exists();
    try (Stream<Path> files = Files.walk(unpacked)) {
      assertThat(
              files
                  .map(file -> file.getFileName().toString())
                  .filter(name -> name.endsWith(".jar")))
          .hasSizeGreaterThan(100)
          .doesNotHaveDuplicates()
          .noneMatch(name -> name.matches("(?i).*(esper|saxon|bench|junit|-boot\\.jar).*"));
    }
  }

  /** Each module resolves its own libraries, but the archive holds the versions of the hub. */
  @Test
  void everyCommandFindsItsJars() throws IOException {
    for (String module : List.of("standalone", "cli", "sensor-agent")) {
      String listed = Files.readString(unpacked.resolve("lib/" + module + ".classpath"));
      assertThat(listed.split(":", -1))
          .allMatch(
              jar ->
                  Files.exists(unpacked.resolve(jar))
                      || Files.exists(unpacked.resolve(jar.replace("lib/", "lib/tendril/"))));
    }
  }

  private static CommandRun tendril(Object... arguments) {
    var command = new ArrayList<Object>();
    if ("root".equals(System.getProperty("user.name"))) {
      command.addAll(List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"));
    }
    command.addAll(List.of("env", "-i", "-C", home, "HOME=" + home, "PATH=" + home.resolve("bin")));
    command.add("tendril");
    command.addAll(List.of(arguments));
    return CommandRun.program(command.toArray());
  }
}
