package dev.tendril.embedded;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;

/** The layout of a hub's folder. All that it makes there is for the owner alone. */
public final class DataFolder {
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Path root;

  private DataFolder(Path root) {
    this.root = root;
  }

  /** Opens the folder, and makes what is missing. */
  public static DataFolder at(Path root) throws IOException {
    var ownerOnly =
        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));
    for (String part : List.of("logs", "run", "secrets")) {
      Files.createDirectories(root.resolve(part), ownerOnly);
    }
    return new DataFolder(root.toRealPath());
  }

  public Path root() {
    return root;
  }

  public Path log(String name) {
    return root.resolve("logs").resolve(name + ".log");
  }

  /** A file that describes the present run, such as a pid file. */
  public Path run(String file) {
    return root.resolve("run").resolve(file);
  }

  /** A free port on loopback: the last run's if it can be had, so that clients find their way. */
  int port(String name) throws IOException {
    Path file = run(name + ".port");
    int last = Files.exists(file) ? Integer.parseInt(Files.readString(file).strip()) : 0;
    int port;
    try {
      port = Ports.probe(InetAddress.getLoopbackAddress(), last);
    } catch (BindException taken) {
      port = Ports.probe(InetAddress.getLoopbackAddress(), 0);
    }
    write(file, port + "\n");
    return port;
  }

  /** The secret of that name, made on first use. */
  public String secret(String name) throws IOException {
    return secretIn(root.resolve("secrets").resolve(name));
  }

  /** The secret that a file holds; a missing file is written with a new one. */
  public static String secretIn(Path file) throws IOException {
    if (!Files.exists(file)) {
      byte[] bytes = new byte[32];
      RANDOM.nextBytes(bytes);
      write(file, HexFormat.of().formatHex(bytes) + "\n");
    }
    return Files.readString(file).strip();
  }

  /** Writes a file that only its owner can read, whole or not at all. */
  public static void write(Path file, String text) throws IOException {
    Path draft = Files.createTempFile(file.getParent(), ".", ".tmp");
    Files.writeString(draft, text, WRITE, SYNC);
    Files.move(draft, file, ATOMIC_MOVE);
  }
}
