package dev.tendril.model.events;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.NameRules;
import dev.tendril.model.Reading;
import dev.tendril.model.ReadingSource.Shard;
import dev.tendril.model.SubjectId;
import dev.tendril.model.columns.ReadingColumns;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A broker message of readings for one shard of a source, before or after filtering.
 *
 * @param type the type of every subject in the batch
 * @param probe set on an empty batch that the lifelog sends through the shard's queues to learn
 *     that they have no backlog; the filter forwards it in order
 */
public record Batch(Shard shard, String type, List<Part> parts, @Nullable Long probe) {

  /** Removes the subject's rejections, and those of its readings that the purge covers. */
  public Batch without(SubjectId subject, BiPredicate<Reading, Instant> covered) {
    return type.equalsIgnoreCase(subject.type())
        ? new Batch(
            shard, type, parts.stream().map(part -> part.without(subject, covered)).toList(), probe)
        : this;
  }

  /**
   * One upload's readings in a batch. The upload's id (reception) and index identify a redelivery.
   *
   * @param index counts from 0 across all shards of the upload. A part that is too large for one
   *     message is sent in pieces, and all but the last have negative indexes.
   * @param algorithm the version of the filter algorithm to apply; 0 for none
   * @param dropped how many readings ingest or the algorithm has left out on purpose
   * @param closing set only on the upload's last part
   */
  public record Part(
      String reception,
      int index,
      Instant received,
      int algorithm,
      ReadingColumns readings,
      int dropped,
      List<Rejected> rejected,
      @Nullable UploadCompletion closing) {

    public Part(
        String reception,
        int index,
        Instant received,
        int algorithm,
        List<Reading> readings,
        int dropped,
        List<Rejected> rejected,
        @Nullable UploadCompletion closing) {
      this(
          reception,
          index,
          received,
          algorithm,
          ReadingColumns.of(readings),
          dropped,
          rejected,
          closing);
    }

    /** Removed readings count as dropped, so that the reception's totals still add up. */
    private Part without(SubjectId subject, BiPredicate<Reading, Instant> covered) {
      String id = subject.id();
      List<Reading> kept =
          readings.stream()
              .filter(each -> !id.equals(each.subject()) || !covered.test(each, received))
              .toList();
      List<Rejected> others = rejected.stream().filter(each -> !id.equals(each.subject())).toList();
      int gone = readings.size() - kept.size() + rejected.size() - others.size();
      UploadCompletion end = closing == null ? null : closing.without(subject);
      return new Part(reception, index, received, algorithm, kept, dropped + gone, others, end);
    }
  }

  /**
   * A reading that cannot be stored. Its texts have been cleaned by {@link NameRules#storable}.
   *
   * @param subject the subject's id, if it could be read, so that a purge can find the reading
   * @param raw the reading, as JSON as far as it could be parsed, for quarantine and replay
   * @param options the upload options that a replay needs, such as the time zone; null for none
   */
  public record Rejected(
      long line,
      String message,
      @Nullable String subject,
      String raw,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Map<String, String> options) {

    public Rejected(long line, String message, @Nullable String subject, String raw) {
      this(line, message, subject, raw, null);
    }

    /** Rejects a reading that was valid on arrival, and so has no input line number (0). */
    public static Rejected of(Reading reading, String message) {
      Map<String, Object> json =
          Map.of("subject", reading.subject(), "time", reading.time(), "values", reading.values());
      String raw = JsonMappers.TEXT.writeValueAsString(json);
      return new Rejected(0, NameRules.storable(message), reading.subject(), raw);
    }
  }
}
