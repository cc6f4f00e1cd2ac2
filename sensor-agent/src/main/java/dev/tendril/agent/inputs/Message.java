package dev.tendril.agent.inputs;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/**
 * One line, or one MQTT message, not yet decoded.
 *
 * @param number counts from 1 within its file, its run of a command, or its connection
 * @param header the CSV header that it stands under
 * @param subject whose it is, if its topic says
 * @param item the one item that it is the value of, if its topic says
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Message(
    long number,
    byte[] bytes,
    byte @Nullable [] header,
    @Nullable String subject,
    @Nullable String item) {
  static final int LONGEST = 1_000_000;

  String text() {
    return new String(bytes, UTF_8);
  }
}
