package dev.tendril.ingest.relay;

import dev.tendril.api.ApiException;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.model.Point;
import dev.tendril.model.Reading;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.events.Batch.Rejected;
import dev.tendril.model.events.OutboxBatch;
import dev.tendril.readings.decoding.DraftReading;
import dev.tendril.readings.decoding.ItemNameCountLimiter;
import dev.tendril.readings.decoding.ReadingIdentityHash;
import dev.tendril.readings.decoding.ReadingValidator;
import dev.tendril.readings.decoding.UploadOptions;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Validates readings that an agent relays, by the same rules as an upload. The agent has validated
 * them too, but it is outside the hub and its type definitions may be stale or missing.
 */
final class RelayedReadingValidator implements ReadingValidator.Sink {
  private final ReadingSource source;
  private final @Nullable String ownSubject;
  private final String site;
  private final ReadingValidator validator;
  private final ReadingValidator.Sink next;
  private @Nullable Reading relayed;

  RelayedReadingValidator(
      ReadingSource source,
      ItemNameCountLimiter vocabulary,
      @Nullable String ownSubject,
      String site,
      Clock clock,
      ReadingValidator.Sink next) {
    this.source = source;
    this.ownSubject = ownSubject;
    this.site = site;
    this.next = next;
    validator =
        new ReadingValidator(source, vocabulary, new UploadOptions(null), ownSubject, clock, this);
  }

  void validate(OutboxBatch batch) {
    long line = 0;
    for (Reading reading : batch.readings()) {
      relayed = reading;
      Map<String, Object> json = new LinkedHashMap<>(reading.values().map());
      json.replaceAll(
          (name, value) ->
              value instanceof Point at ? Map.of("lat", at.lat(), "lon", at.lon()) : value);
      validator.offer(new DraftReading(++line, reading.subject(), reading.time(), null, json));
    }
    for (Rejected each : batch.rejected()) {
      String message = NameRules.storable(each.message());
      String raw = NameRules.storable(each.raw());
      next.reject(new Rejected(each.line(), message, subjectOf(each), raw, replayOptions(each)));
    }
  }

  @Override
  public void accept(Reading checked) {
    Reading sent = Objects.requireNonNull(relayed);
    // Duplicates are detected by a hash of the values, so rehash if validation changed them.
    boolean byValues =
        !checked.values().equals(sent.values())
            && sent.identity() == new ReadingIdentityHash(source.name()).ofValues(sent.values());
    long identity = byValues ? checked.identity() : sent.identity();
    var marks = sent.marksOrNone().from(site);
    next.accept(new Reading(checked.subject(), checked.time(), identity, checked.values(), marks));
  }

  @Override
  public void reject(Rejected rejected) {
    next.reject(rejected);
  }

  /** The upload options for retrying a rejected reading; null if absent or invalid. */
  private @Nullable Map<String, String> replayOptions(Rejected rejected) {
    Map<String, String> options = rejected.options();
    try {
      return options == null || options.containsValue(null)
          ? null
          : validator.with(UploadOptions.of(options)).replayOptions();
    } catch (BadInputException | ApiException unusable) {
      return null;
    }
  }

  private @Nullable String subjectOf(Rejected rejected) {
    try {
      return ownSubject != null || rejected.subject() == null
          ? ownSubject
          : NameRules.subjectId(rejected.subject());
    } catch (BadInputException noId) {
      return null;
    }
  }
}
