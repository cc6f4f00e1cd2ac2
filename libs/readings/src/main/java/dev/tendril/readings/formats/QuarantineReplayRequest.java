package dev.tendril.readings.formats;

import dev.tendril.readings.decoding.ReadingValidator;
import dev.tendril.readings.decoding.UploadOptions;
import dev.tendril.readings.decoding.UploadSizeMeter;
import java.util.List;
import java.util.Map;

/** Earlier rejected readings, resubmitted. Each keeps its original options and line number. */
public record QuarantineReplayRequest(List<Entry> entries) implements UploadPayload {
  /** One reading as JSON. If {@code filtered}, it has already passed its input's filter query. */
  public record Entry(
      long line, Map<String, String> options, Map<String, Object> reading, boolean filtered) {}

  @Override
  public UploadOptions options() {
    return new UploadOptions(null);
  }

  @Override
  public void decode(ReadingValidator validator, UploadSizeMeter meter) {
    for (Entry entry : entries) {
      ReadingValidator own = validator.with(UploadOptions.of(entry.options()));
      // The entries come from different uploads, so an error in one must not fail the others.
      own.refuseNothing();
      own.filtered(entry.filtered());
      JsonReadingDecoder.offer(entry.reading(), entry.line(), own);
    }
  }
}
