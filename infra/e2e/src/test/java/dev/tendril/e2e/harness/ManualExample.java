package dev.tendril.e2e.harness;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A block of {@code sh} or {@code sql} in a Markdown page.
 *
 * @param shown the table or the block of text that follows it; empty if there is none
 */
public record ManualExample(String language, String code, String shown) {
  private static final Pattern EXAMPLE =
      Pattern.compile("(?s)```(sh|sql)\n(.*?)```\n(?:\n```text\n(.*?)```|\n((?:\\|[^\n]*\n)+))?");

  /** The examples of a page of the project, in order. */
  public static List<ManualExample> in(String page) throws IOException {
    return EXAMPLE
        .matcher(Files.readString(ProjectFiles.file(page)))
        .results()
        .map(
            found ->
                new ManualExample(
                    found.group(1),
                    found.group(2),
                    requireNonNullElse(found.group(3), requireNonNullElse(found.group(4), ""))))
        .toList();
  }
}
