package dev.tendril.lifelog.subjects;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tendril.history.segments.LoggedReading;
import dev.tendril.model.events.SmileMessageCodec;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.Iterator;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.SequenceWriter;
import tools.jackson.databind.SerializationFeature;

/** A temporary file of readings. It has no name on disk, so a crash leaves nothing behind. */
final class ReadingSpool implements AutoCloseable {
  private final FileChannel file;
  private final SequenceWriter writer;

  ReadingSpool() throws IOException {
    file = FileChannel.open(Files.createTempFile("readings", null), READ, WRITE, DELETE_ON_CLOSE);
    writer =
        SmileMessageCodec.SMILE
            .writerFor(LoggedReading.class)
            .without(SerializationFeature.FLUSH_AFTER_WRITE_VALUE)
            .without(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .writeValues(Channels.newOutputStream(file));
  }

  void add(LoggedReading reading) {
    writer.write(reading);
  }

  /** Ends the writing, and returns the readings in the order in which they were added. */
  Iterator<LoggedReading> read() throws IOException {
    writer.close();
    return SmileMessageCodec.SMILE
        .readerFor(LoggedReading.class)
        .readValues(Channels.newInputStream(file.position(0)));
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
