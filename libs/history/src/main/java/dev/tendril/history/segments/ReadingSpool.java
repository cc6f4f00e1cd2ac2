package dev.tendril.history.segments;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tendril.model.events.SmileMessageCodec;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.SequenceWriter;
import tools.jackson.databind.SerializationFeature;

/** A temporary file of readings. It has no name on disk, so a crash leaves nothing behind. */
public final class ReadingSpool implements Closeable {
  private final FileChannel file;
  private final SequenceWriter writer;

  public ReadingSpool(Path path) throws IOException {
    file = FileChannel.open(path, CREATE, READ, WRITE, DELETE_ON_CLOSE);
    writer =
        SmileMessageCodec.SMILE
            .writerFor(LoggedReading.class)
            .without(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
            .without(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .writeValues(Channels.newOutputStream(file));
  }

  /** A spool in Java's temporary folder. */
  public static ReadingSpool inTempFolder() {
    try {
      return new ReadingSpool(Files.createTempFile("readings", null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void add(LoggedReading reading) {
    writer.write(reading);
  }

  /**
   * Ends the writing, and returns the readings in the order of adding. Their end closes the file.
   */
  public Iterator<LoggedReading> read() {
    writer.close();
    try {
      return SmileMessageCodec.SMILE
          .readerFor(LoggedReading.class)
          .readValues(Channels.newInputStream(file.position(0)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
