package dev.tendril.lifelog.subjects;

import dev.tendril.api.ApiException;
import dev.tendril.model.EpochMicros;
import java.time.Instant;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** A reading's public id. It encodes the reading's time, so finding it needs no index. */
public record ReadingId(Instant time, long identity) {
  private static final Pattern SHAPE = Pattern.compile("(0[0-3]|ff)[0-9a-f]{30}");

  public static ReadingId parse(String text) {
    if (!SHAPE.matcher(text).matches()) {
      throw ApiException.missing("reading", text);
    }
    return new ReadingId(
        EpochMicros.toInstant(HexFormat.fromHexDigitsToLong(text, 0, 16)),
        HexFormat.fromHexDigitsToLong(text, 16, 32));
  }

  @Override
  public String toString() {
    return HexFormat.of().toHexDigits(EpochMicros.of(time)) + HexFormat.of().toHexDigits(identity);
  }
}
