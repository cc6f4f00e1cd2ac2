package dev.tendril.standalone;

import static java.util.Objects.requireNonNullElse;

import dev.tendril.embedded.ChildProcess;
import dev.tendril.embedded.HubDataFolder;
import dev.tendril.embedded.RestartableServer;
import dev.tendril.model.HubComponent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.springframework.util.StringUtils;

/** One service in a JVM of its own, run from its own jar as it would be in a container. */
record ServiceProcess(ChildProcess child) implements RestartableServer {
  static ServiceProcess of(HubComponent service, HubDataFolder folder, Map<String, String> settings)
      throws IOException {
    String name = service.toString();
    var arguments = new ArrayList<>(List.of("-XX:+UseSerialGC", "-Xms96m", "-Xmn48m"));
    String extra = requireNonNullElse(System.getenv("TENDRIL_JAVA_OPTS"), "");
    arguments.addAll(List.of(StringUtils.tokenizeToStringArray(extra, " \t\n")));
    arguments.addAll(List.of("-jar", jarOf(service).toString()));
    arguments.add("--logging.file.name=" + folder.log(name));
    arguments.add("--logging.threshold.console=OFF");
    var variables = new HashMap<String, String>();
    settings.forEach(
        (key, value) -> variables.put(key.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_"), value));
    List<String> command = ChildProcess.java(folder, arguments);
    return new ServiceProcess(
        new ChildProcess(name, folder, ChildProcess.Signal.TERM, command, variables));
  }

  private static Path jarOf(HubComponent service) throws IOException {
    Path jars = Path.of(System.getProperty("tendril.jars"));
    try (var found = Files.newDirectoryStream(jars, service + "-service-*-boot.jar")) {
      return found.iterator().next();
    }
  }

  /** Starts the JVM without waiting for it to be ready, so that services start in parallel. */
  @Override
  public void start() throws IOException {
    child.start();
  }
}
