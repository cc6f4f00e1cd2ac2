package dev.tendril.servicetest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.model.ItemValues;
import dev.tendril.model.Reading;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.UploadCompletion;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** Builds readings and messages as ingest-service would queue them. */
public final class TestReadings {
  private TestReadings() {}

  /** Builds a reading whose identity is a hash of its values, so a resend counts as a duplicate. */
  public static Reading reading(String subject, Instant time, Map<String, ?> values) {
    UUID hash = UUID.nameUUIDFromBytes(new TreeMap<>(values).toString().getBytes(UTF_8));
    Instant micros = time.truncatedTo(ChronoUnit.MICROS);
    return new Reading(subject, micros, hash.getMostSignificantBits(), ItemValues.of(values));
  }

  public static Map<String, Double> point(double lat, double lon) {
    return Map.of("lat", lat, "lon", lon);
  }

  /** Builds a whole upload as one message, with a new ID, for the source's first queue. */
  public static Batch upload(
      ReadingSource source, List<Reading> readings, List<Batch.Rejected> rejected) {
    var part =
        new Batch.Part(
            UUID.randomUUID().toString(),
            0,
            Instant.now().truncatedTo(ChronoUnit.MICROS),
            source.algorithm(),
            readings,
            0,
            rejected,
            new UploadCompletion(1, null, null));
    return new Batch(source.allShards().get(0), source.type(), List.of(part), null);
  }
}
