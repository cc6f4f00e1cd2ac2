package dev.tendril.standalone;

import dev.tendril.embedded.HubDataFolder;
import dev.tendril.embedded.StartupException;
import dev.tendril.history.storage.ObjectStoreSettings;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * The {@code TENDRIL_SEGMENTS_…} variables that a hub was started with. They are saved in its data
 * folder, so that an instance which joins from another shell uses the same object store.
 */
final class ObjectStoreVariables {
  /**
   * In a backup, and so in a restored folder: the store that the hub used when it was backed up.
   */
  static final String ORIGINAL_URL_FILE = "original-segments.url";

  private static final String FILE = "segments.properties";
  private static final String PREFIX = "tendril.segments.";
  private static final List<String> NAMES =
      List.of("url", "endpoint", "region", "access-key", "secret-key", "keep");

  private ObjectStoreVariables() {}

  /** Checks the form of the variables, and saves them. The store itself may be down. */
  static void publish(HubDataFolder folder, Map<String, String> environment) throws IOException {
    var settings = new Properties();
    for (String name : NAMES) {
      String variable = (PREFIX + name).toUpperCase(Locale.ROOT).replaceAll("[.-]", "_");
      if (!environment.getOrDefault(variable, "").isBlank()) {
        settings.setProperty(PREFIX + name, environment.get(variable));
      }
    }
    UnaryOperator<String> given = name -> settings.getProperty(PREFIX + name, "");
    try {
      var unused =
          new ObjectStoreSettings(
              given.apply("url"),
              given.apply("endpoint"),
              given.apply("region"),
              given.apply("access-key"),
              given.apply("secret-key"));
    } catch (IllegalArgumentException e) {
      throw new StartupException(String.valueOf(e.getMessage()), e);
    }
    requireOwnStore(folder, given.apply("url"));
    var text = new StringWriter();
    settings.store(text, null);
    HubDataFolder.write(folder.run(FILE), text.toString());
  }

  /** The saved variables, under the names of the services' settings. */
  static Map<String, String> read(HubDataFolder folder) throws IOException {
    var settings = new Properties();
    Path file = folder.run(FILE);
    if (Files.exists(file)) {
      try (Reader text = Files.newBufferedReader(file)) {
        settings.load(text);
      }
    }
    return settings.stringPropertyNames().stream()
        .collect(Collectors.toMap(name -> name, settings::getProperty));
  }

  /** The object store of the hub's last run, if it had one. */
  static Optional<String> url(HubDataFolder folder) throws IOException {
    return Optional.ofNullable(read(folder).get(PREFIX + "url"));
  }

  /** A restored hub would delete objects that its original still needs, if they shared a prefix. */
  private static void requireOwnStore(HubDataFolder folder, String url) throws IOException {
    Path file = folder.root().resolve(ORIGINAL_URL_FILE);
    if (Files.exists(file)) {
      String original = Files.readString(file);
      if (url.isBlank() || normalized(url).equals(normalized(original))) {
        throw new StartupException(
            ("this is a copy of a hub that kept its readings in %s; put the backup's objects under"
                    + " another prefix, and name that in TENDRIL_SEGMENTS_URL. To take over the"
                    + " original's objects for good, delete %s")
                .formatted(original, file));
      }
    }
  }

  private static String normalized(String url) {
    return url.strip().toLowerCase(Locale.ROOT).replaceAll("/+", "/").replaceAll("/$", "");
  }
}
