package dev.tendril.agent.camera;

import dev.tendril.model.BadInputException;
import dev.tendril.vision.DecodedImage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads one frame from a file or a stream, and refuses a frame that is too large. */
final class CameraImageReader {
  private CameraImageReader() {}

  static byte[] read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return read(in);
    } catch (NoSuchFileException e) {
      throw new BadInputException("There is no such file.");
    } catch (IOException e) {
      throw new BadInputException("It cannot be read: " + e);
    }
  }

  static byte[] read(InputStream in) throws IOException {
    byte[] bytes = in.readNBytes(mostBytes() + 1);
    if (bytes.length > mostBytes()) {
      throw tooLarge();
    }
    return bytes;
  }

  /** At most an eighth of the heap, since reading briefly holds two copies of the frame. */
  static int mostBytes() {
    return (int) Math.min(DecodedImage.MAX_BYTES, Runtime.getRuntime().maxMemory() / 8);
  }

  static BadInputException tooLarge() {
    return new BadInputException("The frame is larger than %d MB.".formatted(mostBytes() >> 20));
  }
}
