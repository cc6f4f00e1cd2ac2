package dev.tendril.query.backtests;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.api.ApiException;
import dev.tendril.dpl.sql.ResultSizeLimit;
import dev.tendril.dpl.standing.SubscriberNotice;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.platform.memory.MemoryBudget;
import dev.tendril.query.replay.ReplayListener;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.function.Function;
import tools.jackson.core.JsonGenerator;

/** Writes a backtest's notifications as JSON. An oversized result is refused, never cut short. */
final class BacktestResultWriter extends ReplayListener {
  private final Function<SubjectId, String> shownAs;
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final JsonGenerator out = JsonMappers.TEXT.createGenerator(bytes);

  BacktestResultWriter(MemoryBudget budget, Function<SubjectId, String> shownAs) {
    super(budget);
    this.shownAs = shownAs;
    out.writeStartObject().writeArrayPropertyStart("notifications");
  }

  @Override
  public void notice(SubscriberNotice notice) {
    if (notice.kind() == Kind.SUSPENDED) {
      throw BacktestRunner.stopped(
          "A subscription would have been suspended at %s. %s"
              .formatted(notice.time(), notice.message()));
    }
    int before = bytes.size();
    out.writeStartObject().writeStringProperty("kind", notice.kind().toString());
    if (notice.reason() != null) {
      out.writeStringProperty("reason", notice.reason().toString());
    }
    out.writeStringProperty("time", notice.time().toString());
    out.writePOJOProperty("subjects", notice.subjects().stream().map(shownAs).toList());
    out.writePOJOProperty("row", notice.row()).writeEndObject().flush();
    if (bytes.size() > ResultSizeLimit.MOST_BYTES) {
      throw tooLarge(notice);
    }
    // The buffer doubles as it grows, and is copied at the end.
    charge(3L * (bytes.size() - before));
  }

  String json(List<String> warnings) {
    out.writeEndArray();
    if (!warnings.isEmpty()) {
      out.writePOJOProperty("warnings", warnings);
    }
    out.writeEndObject().close();
    return bytes.toString(UTF_8);
  }

  private static ApiException tooLarge(SubscriberNotice last) {
    return BacktestRunner.stopped(
        "Its notifications passed the limit of %d MB at %s. Try a shorter period, with 'from' and 'to'."
            .formatted(ResultSizeLimit.MOST_BYTES / 1_000_000, last.time()));
  }
}
