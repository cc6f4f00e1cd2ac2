package dev.tendril.model.events;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.model.Point;
import dev.tendril.model.SubjectId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an agent tells the hub of itself, every heartbeat and when something changes.
 *
 * @param mountedOn the subject whose location is the agent's
 * @param heartbeat seconds until its next report, at most; 0 if it is stopping
 * @param figures its counters and gauges
 * @param faults what is broken, with the reason
 * @param sensors those that it has heard since its last report
 * @param purges the number of the last {@link Tombstone} that it has carried out
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record AgentReport(
    @Nullable String name,
    String url,
    @Nullable Point location,
    @Nullable SubjectId mountedOn,
    int heartbeat,
    Map<String, Long> figures,
    Map<String, String> faults,
    List<Sighting> sensors,
    long purges) {
  public static final int MOST_SENSORS = 500;

  /**
   * A sensor that the agent has heard.
   *
   * @param location only where the lifelog cannot have it
   * @param ago in milliseconds, since the agent's clock may be wrong
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Sighting(
      SubjectId sensor, @Nullable String source, @Nullable Point location, long ago) {}

  /** While there are purges, the hub has ignored the report's sensors. */
  public record News(List<Tombstone> purges) {}
}
