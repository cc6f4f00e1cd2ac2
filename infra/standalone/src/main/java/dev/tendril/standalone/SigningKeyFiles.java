package dev.tendril.standalone;

import dev.tendril.embedded.HubDataFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;

/** Stores, in the data folder, the key pair with which the gateway signs JWTs. */
final class SigningKeyFiles {
  private final Path signing;
  private final Path verifying;

  SigningKeyFiles(HubDataFolder folder) {
    signing = folder.root().resolve("secrets/signing-key");
    verifying = folder.root().resolve("secrets/verifying-key");
  }

  /** Generates the key pair if it is missing. No stored data depends on an earlier pair. */
  void createIfMissing() throws IOException {
    if (Files.exists(signing) && Files.exists(verifying)) {
      return;
    }
    KeyPair pair = newPair();
    // Delete first, so that a crash between the two writes cannot leave a mismatched pair.
    Files.deleteIfExists(verifying);
    write(signing, pair.getPrivate());
    write(verifying, pair.getPublic());
  }

  String signingKey() throws IOException {
    return Files.readString(signing).strip();
  }

  String verifyingKey() throws IOException {
    return Files.readString(verifying).strip();
  }

  private static void write(Path file, Key key) throws IOException {
    HubDataFolder.write(file, Base64.getEncoder().encodeToString(key.getEncoded()) + "\n");
  }

  private static KeyPair newPair() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(256);
      return generator.generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
