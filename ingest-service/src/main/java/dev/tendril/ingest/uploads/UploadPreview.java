package dev.tendril.ingest.uploads;

import dev.tendril.ingest.queueing.ShardPublisher;
import dev.tendril.model.Reading;
import dev.tendril.model.events.Batch.Rejected;
import dev.tendril.readings.decoding.ReadingValidator;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** The result of decoding the first readings of an upload without storing them. */
@Schema(name = "Preview")
record UploadPreview(
    List<PreviewedReading> readings,
    List<PreviewedRejection> rejected,
    @Schema(description = "Records that are not readings, such as an app's events") long dropped,
    @Schema(description = "Whether the body goes on") boolean more,
    @Schema(description = "What to know of how it was read") List<String> warnings) {

  private static final int READINGS = 100;

  record PreviewedReading(String subject, Instant time, Map<String, Object> values) {}

  record PreviewedRejection(long line, String message) {}

  /** Thrown to stop the decoder when the preview is full. */
  private static final class LimitReached extends RuntimeException {}

  private static final class Collector implements ReadingValidator.Sink {
    final List<PreviewedReading> readings = new ArrayList<>();
    final List<PreviewedRejection> rejected = new ArrayList<>();
    long dropped;
    private long bytes;

    @Override
    public void accept(Reading reading) {
      stopIfFull();
      bytes += reading.values().footprint();
      readings.add(new PreviewedReading(reading.subject(), reading.time(), reading.values().map()));
    }

    @Override
    public void reject(Rejected reading) {
      stopIfFull();
      rejected.add(new PreviewedRejection(reading.line(), reading.message()));
    }

    @Override
    public void drop() {
      dropped++;
    }

    private void stopIfFull() {
      if (readings.size() + rejected.size() == READINGS || bytes > ShardPublisher.PART_BYTES) {
        throw new LimitReached();
      }
    }
  }

  static UploadPreview of(
      Function<ReadingValidator.Sink, ReadingValidator> validatorFor,
      Consumer<ReadingValidator> decoding) {
    Collector sink = new Collector();
    ReadingValidator validator = validatorFor.apply(sink);
    boolean more = false;
    try {
      decoding.accept(validator);
    } catch (LimitReached e) {
      more = true;
    }
    return new UploadPreview(
        sink.readings, sink.rejected, sink.dropped, more, validator.warnings().all());
  }
}
