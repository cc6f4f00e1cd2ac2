package dev.tendril.ingest.decoding;

import dev.tendril.model.Invalid;
import dev.tendril.model.Names;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An upload's query parameters. A misspelt one is an error, since it would misread the file. */
public final class Options {
  private static final List<String> KNOWN =
      List.of(
          "format",
          "charset",
          "subject",
          "time",
          "zone",
          "timeFormat",
          "overlap",
          "subjectColumn",
          "timeColumn",
          "latColumn",
          "lonColumn",
          "locationColumn",
          "idColumn",
          "separator",
          "decimal",
          "execute",
          "params",
          "self");

  private final Map<String, List<String>> values = new HashMap<>();

  /** Reads a query string as it stands in the URL. */
  public Options(@Nullable String query) {
    for (String pair : query == null ? new String[0] : query.split("&", -1)) {
      if (pair.isEmpty()) {
        continue;
      }
      String[] halves = pair.split("=", 2);
      String name = decode(halves[0]);
      if (!KNOWN.contains(name)) {
        throw new Invalid(
            "'%s' is not an option of an upload. Use %s."
                .formatted(Names.excerpt(name), String.join(", ", KNOWN)));
      }
      values
          .computeIfAbsent(name, first -> new ArrayList<>())
          .add(halves.length == 2 ? decode(halves[1]) : "");
    }
  }

  public List<String> all(String name) {
    return values.getOrDefault(name, List.of());
  }

  public @Nullable String get(String name) {
    List<String> all = all(name);
    if (all.size() > 1) {
      throw new Invalid("The option %s is given twice. Give it once.".formatted(name));
    }
    return all.isEmpty() ? null : all.get(0);
  }

  /** An option that must be one of a few words, in lower case. */
  public @Nullable String choice(String name, String... choices) {
    String value = get(name);
    if (value != null && !List.of(choices).contains(Names.fold(value))) {
      throw new Invalid(
          "'%s' is not a value of %s. Use one of: %s."
              .formatted(Names.excerpt(value), name, String.join(", ", choices)));
    }
    return value == null ? null : Names.fold(value);
  }

  private static String decode(String text) {
    try {
      return URLDecoder.decode(text, StandardCharsets.UTF_8);
    } catch (IllegalArgumentException e) {
      throw new Invalid(
          "'%s' in the URL has a broken %% escape. Write %% as %%25."
              .formatted(Names.excerpt(text)));
    }
  }
}
