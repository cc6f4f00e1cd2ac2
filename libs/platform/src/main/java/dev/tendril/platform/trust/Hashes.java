package dev.tendril.platform.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.model.Caller;
import dev.tendril.model.SubjectId;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** How keys and purged subjects are remembered without being kept. */
public final class Hashes {
  private Hashes() {}

  public static byte[] tombstone(SubjectId subject) {
    return sha256(Caller.ownerOf(subject));
  }

  public static byte[] sha256(String text) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
