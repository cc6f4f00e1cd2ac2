package dev.tendril.model.events;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.tendril.model.SubjectId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** News for the return field. Any report may arrive twice, and in any order. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
@JsonSubTypes({
  @JsonSubTypes.Type(value = Report.Outcome.class, name = "outcome"),
  @JsonSubTypes.Type(value = Report.Result.class, name = "result"),
  @JsonSubTypes.Type(value = Report.Failure.class, name = "failure")
})
public sealed interface Report {
  String reception();

  /** What became of one part. It received the sum of the four counts. */
  record Outcome(
      String reception,
      int part,
      int stored,
      int duplicates,
      int dropped,
      int rejected,
      List<LineError> errors,
      @Nullable Closing closing)
      implements Report {}

  /** Why one reading was rejected; the subject lets a purge find the message. */
  record LineError(long line, String message, @Nullable SubjectId subject) {}

  /**
   * What an execution found.
   *
   * @param json the reception's {@code result}, as JSON text
   * @param types every type that it read, so that a purge can drop results that may hold a subject
   */
  record Result(String reception, String json, List<String> types) implements Report {}

  /** The work has ended without a result. */
  record Failure(String reception, String reason) implements Report {}

  /** One message: the reports that were ready together. */
  record Bundle(List<Report> reports) {}
}
