package dev.tendril.bench.pushdown;

import dev.tendril.model.JsonMappers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.GZIPOutputStream;

/** Counts the bytes that cross agents' links, in both directions, above TCP. */
final class NetworkByteCounter {
  /** Bytes of request and response headers in one call, captured from a real agent and hub. */
  private static final int HEADS = 334;

  /** Additional header bytes in the call that streams tasks. */
  private static final int STREAM_HEADS = 100;

  /** The length line and the line ends around one chunk of a streamed body. */
  private static final int CHUNK = 5;

  /** Agents do not compress a body with fewer bytes than this. */
  private static final int WORTH_ZIPPING = 256;

  private long bodies;
  private long framing;
  private long tasks;

  /** Counts a call, and returns the JSON of its request. */
  byte[] call(Object request) {
    byte[] json = JsonMappers.TEXT.writeValueAsBytes(request);
    bodies += json.length < WORTH_ZIPPING ? json.length : zipped(json);
    framing += HEADS;
    return json;
  }

  void answer(Object response) {
    bodies += JsonMappers.TEXT.writeValueAsBytes(response).length;
  }

  void callForTasks(Object request) {
    long before = all();
    call(request);
    framing += STREAM_HEADS;
    tasks += all() - before;
  }

  void chunkOfTasks(byte[] chunk) {
    bodies += chunk.length;
    framing += CHUNK;
    tasks += chunk.length + CHUNK;
  }

  long all() {
    return bodies + framing;
  }

  long tasks() {
    return tasks;
  }

  private static int zipped(byte[] json) {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(zipped)) {
      out.write(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return zipped.size();
  }
}
