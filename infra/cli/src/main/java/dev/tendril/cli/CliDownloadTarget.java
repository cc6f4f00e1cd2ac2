package dev.tendril.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import dev.tendril.cli.client.CommandFailedException;
import dev.tendril.cli.client.TerminalFormatter;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a command writes a file that the hub sends. */
final class CliDownloadTarget {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Where to write (default: standard output).")
  @Nullable Path file;

  /** The one of these formats that the file's name ends in. */
  Optional<String> formatAmong(List<String> formats) {
    String name = String.valueOf(file).toLowerCase(Locale.ROOT);
    return formats.stream().filter(known -> name.endsWith("." + known)).findFirst();
  }

  /** Writes the body, and closes it. */
  void write(InputStream body) throws IOException {
    try (body) {
      if (file != null) {
        save(body, file);
      } else if (TerminalFormatter.ATTACHED) {
        var text = new BufferedReader(new InputStreamReader(body, UTF_8));
        text.lines().map(TerminalFormatter::safe).forEach(System.out::println);
      } else {
        // Unlike System.out, this stream throws on a full disk or a closed pipe.
        copy(body, new FileOutputStream(FileDescriptor.out));
      }
    }
  }

  /** Writes through a temporary file, so a failed download leaves the target file untouched. */
  private static void save(InputStream body, Path file) throws IOException {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      copy(body, Files.newOutputStream(file));
      return;
    }
    Path part = Files.createTempFile(file.toAbsolutePath().getParent(), ".export", ".part");
    part.toFile().deleteOnExit();
    copy(body, Files.newOutputStream(part));
    Files.move(part, file, REPLACE_EXISTING);
  }

  private static void copy(InputStream body, OutputStream target) {
    try (target) {
      body.transferTo(target);
    } catch (IOException e) {
      throw new CommandFailedException("the download broke off: " + e.getMessage());
    }
  }
}
