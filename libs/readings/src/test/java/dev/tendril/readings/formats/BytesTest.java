package dev.tendril.readings.formats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.model.Invalid;
import dev.tendril.model.Json;
import dev.tendril.model.Names;
import dev.tendril.model.Source.Shard;
import dev.tendril.model.events.Batch;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What holds for the bytes of every format: encodings, gzip, and damage of any kind. */
class BytesTest {
  private static final String READING =
      """
      {"subject":"é","time":"2021-03-14T08:00:00+02:00","id":"r","values":{"weight":1.5e2,\
      "location":{"lat":60.1,"lon":24.9},"due":"14 Mar 2021 8:00 PM","extra":[{"a":null}]}}""";
  private static final String[] SPLINTERS =
      ("\"|,|;|\n|\r|\t|{|}|[|]|:|\\|\\u0000|\\ud800|\0|'|-|.|e999|null|/|99999999999999999999|"
              + "lat|time|id| |T|Z|+|\uFEFF|😀")
          .split("\\|");

  private static String sample(Format format) {
    return switch (format) {
      case JSON -> "[" + READING + ",\n" + READING + "]";
      case NDJSON -> READING + "\n" + READING + "\n";
      case CSV ->
          """
          id,time,lat,lon,weight,due,home,other
          é,14/03/2021 08:00,60.1,24.9,"1,234.5",1615708800,"1.5, 2.5","{""a"":1}"
          é,04/03/2021 08:00,60.1,24.9,2,20210314T0800Z,POINT (1 2),'=x
          """;
    };
  }

  private static Decoded decode(Format format, byte[] body) {
    return Decoded.of(format, "zone=Europe/Helsinki", body, UTF_8);
  }

  private static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  @ParameterizedTest
  @EnumSource
  void gzipAndAStatedCharsetGiveTheSameReadings(Format format) throws IOException {
    String text = sample(format);
    Decoded plain = decode(format, text.getBytes(UTF_8));
    SequenceInputStream joined =
        new SequenceInputStream(
            new ByteArrayInputStream(gzip(text.substring(0, 50))),
            new ByteArrayInputStream(gzip(text.substring(50))));
    String zone = "zone=Europe/Helsinki";

    assertThat(plain.readings).hasSize(2);
    assertThat(Decoded.of(format, zone, joined, UTF_8).lines()).isEqualTo(plain.lines());
    assertThat(Decoded.of(format, zone, text.getBytes(UTF_16), UTF_16).lines())
        .isEqualTo(plain.lines());
  }

  @ParameterizedTest
  @EnumSource
  void bytesThatCannotBeReadAreRefused(Format format) throws IOException {
    byte[] zipped = gzip(sample(format));
    byte[] bomb = gzip(sample(format) + (" ".repeat(999) + "\n").repeat(18_000));

    assertThatThrownBy(() -> decode(format, sample(format).getBytes(ISO_8859_1)))
        .hasMessageContaining("charset=windows-1252");
    assertThatThrownBy(() -> decode(format, Arrays.copyOf(zipped, zipped.length - 20)))
        .hasMessageContaining("cut short");
    assertThatThrownBy(() -> decode(format, bomb)).hasMessageContaining("expands more than");
  }

  @ParameterizedTest
  @EnumSource
  void damageGivesAClearRefusalOrReadingsThatCanBeQueued(Format format) throws IOException {
    Random random = new Random(format.name().hashCode());
    int refused = 0;
    int rejected = 0;
    for (int round = 0; round < 3_000; round++) {
      try {
        Decoded decoded = decode(format, damaged(sample(format), random));
        rejected += decoded.rejected.size();
        assertCanBeQueued(decoded);
      } catch (Invalid e) {
        assertThat(e.getMessage()).endsWith(".").doesNotContain("Exception", "REDACTED");
        refused++;
      }
    }
    assertThat(List.of(refused, rejected)).allMatch(count -> count > 20);
  }

  private static byte[] damaged(String sample, Random random) throws IOException {
    StringBuilder text = new StringBuilder(sample);
    for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
      int at = random.nextInt(text.length());
      text.replace(at, at + random.nextInt(4), SPLINTERS[random.nextInt(SPLINTERS.length)]);
    }
    if (random.nextInt(10) > 0) {
      return text.toString().getBytes(UTF_8);
    }
    byte[] zipped = gzip(text.toString());
    zipped[random.nextInt(zipped.length)] ^= (byte) random.nextInt(256);
    return zipped;
  }

  private static void assertCanBeQueued(Decoded decoded) {
    Batch.Part part =
        new Batch.Part("r", 0, Decoded.NOW, 0, decoded.readings, 0, decoded.rejected, null);
    byte[] message =
        Json.BINARY.writeValueAsBytes(new Batch(new Shard("s", 0), "Van", List.of(part), null));
    assertThat(Json.BINARY.readValue(message, Batch.class).parts().get(0).rejected())
        .isEqualTo(decoded.rejected)
        .map(each -> each.message() + each.subject() + each.raw())
        .allMatch(text -> Names.storable(text).equals(text));
  }
}
