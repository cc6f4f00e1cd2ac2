package dev.tendril.query.frames;

import dev.tendril.api.ApiException;
import dev.tendril.dpl.SensorTaskQuery;
import dev.tendril.dpl.watching.DplServiceDefinition;
import dev.tendril.dpl.watching.TaskPlacement;
import dev.tendril.dpl.watching.UploadedTaskMode.ArchiveSearch;
import dev.tendril.model.BadInputException;
import dev.tendril.model.CameraSearchResult;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.events.Execution;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.persistence.LockedTransactions;
import dev.tendril.query.frames.CameraArchiveRepository.Archive;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.core.type.TypeReference;

/** Stores requests for agents to search their archived frames, with one part for each camera. */
@Component
public final class FrameSearchRepository {
  static final Duration TIMEOUT = Duration.ofMinutes(2);

  private static final Logger log = LoggerFactory.getLogger(FrameSearchRepository.class);
  private static final int MOST_CAMERAS = 20;

  /** The limit of pending searches for each agent's key. An agent runs them one at a time. */
  private static final int MOST_WAITING = 100;

  /** The search of one camera, which its agent has not answered yet. */
  record PendingSearch(
      String agent, String service, int version, Map<String, Object> params, ArchiveSearch mode) {}

  private final JdbcClient db;
  private final LockedTransactions locks;
  private final CameraArchiveRepository archives;
  private final Clock clock;

  FrameSearchRepository(
      JdbcClient db, LockedTransactions locks, CameraArchiveRepository archives, Clock clock) {
    this.db = db;
    this.locks = locks;
    this.archives = archives;
    this.clock = clock;
  }

  /** Checks the search's parameters, and the caller's permission to see camera frames. */
  public void check(Execution execution, DplServiceDefinition service) {
    cameras(execution, service);
  }

  /** Starts a search. Its result is reported when all agents have answered, or on timeout. */
  public void open(Execution execution, DplServiceDefinition service) {
    List<Archive> cameras = cameras(execution, service);
    locks.run(
        "searches",
        () -> {
          // Checked again under the lock, since other searches may have started meanwhile.
          checkBacklogs(cameras);
          db.sql("INSERT INTO searches VALUES (?, ?, ?, ?::json, ?, ?, ?) ON CONFLICT DO NOTHING")
              .params(
                  execution.reception(),
                  service.name(),
                  service.version(),
                  JsonMappers.TEXT.writeValueAsString(service.params(execution.params())),
                  cameras.get(0).source(),
                  CameraSearchResult.MOST_BYTES / cameras.size(),
                  JdbcColumnConverter.timestamp(clock.instant().plus(TIMEOUT)))
              .update();
          for (Archive archive : cameras) {
            db.sql(
                    "INSERT INTO search_parts (reception, camera, agent) VALUES (?, ?, ?) ON CONFLICT DO NOTHING")
                .params(execution.reception(), archive.camera(), archive.agent())
                .update();
          }
        });
    log.info(
        "Key {} searches the frames of {} with service {}",
        execution.caller().id(),
        cameras.stream().map(Archive::camera).toList(),
        service.name());
  }

  List<PendingSearch> pending() {
    return db.sql(
            """
            SELECT id, agent, camera, service, version, params, source, bytes
            FROM searches JOIN search_parts USING (reception)
            WHERE findings IS NULL ORDER BY deadline, camera
            """)
        .query(
            (row, index) ->
                new PendingSearch(
                    row.getString("agent"),
                    row.getString("service"),
                    row.getInt("version"),
                    JsonMappers.TEXT.readValue(row.getString("params"), new TypeReference<>() {}),
                    new ArchiveSearch(
                        row.getString("id"),
                        row.getString("source"),
                        row.getString("camera"),
                        row.getInt("bytes"))))
        .list();
  }

  /** Throws a 404 if the search has ended or the part belongs to another agent. */
  int maxAnswerBytes(UUID part, String agent) {
    String sql =
        "SELECT bytes FROM searches JOIN search_parts USING (reception) WHERE id = ? AND agent = ?";
    Optional<Integer> bytes = db.sql(sql).params(part, agent).query(Integer.class).optional();
    return bytes.orElseThrow(() -> ApiException.missing("search", part));
  }

  void answer(UUID part, CameraSearchResult findings) {
    String sql = "UPDATE search_parts SET findings = ? WHERE id = ? AND findings IS NULL";
    db.sql(sql).params(JsonMappers.TEXT.writeValueAsBytes(findings), part).update();
  }

  private List<Archive> cameras(Execution execution, DplServiceDefinition service) {
    TaskPlacement placement = Objects.requireNonNull(service.task());
    if (placement.into() != null) {
      throw new BadInputException(
          "Service '%s' runs on agents all the time, and is not executed. Query its results."
              .formatted(service.name()));
    }
    SensorTaskQuery task =
        SensorTaskQuery.compile(service.query(), service.types())
            .withParams(service.params(execution.params()));
    if (task.showsFrames() && !execution.caller().maySeeFrames(placement.from())) {
      throw ApiException.forbidden(
          "Service '%s' returns camera frames. The key needs '%s' in its grant 'frames'."
              .formatted(service.name(), placement.from()));
    }
    List<Archive> cameras =
        archives.ofSource(placement.from()).stream()
            .filter(each -> task.mayMatchCamera(each.camera()))
            .toList();
    if (cameras.isEmpty()) {
      throw new ApiException(
          422,
          "No such camera has an archive. Check its id, and that its agent has 'archive' set for it and has reached the hub.");
    }
    if (cameras.size() > MOST_CAMERAS) {
      throw new ApiException(
          422,
          "This would search %d cameras; the most is %d. Narrow it by camera."
              .formatted(cameras.size(), MOST_CAMERAS));
    }
    checkBacklogs(cameras);
    return cameras;
  }

  private void checkBacklogs(List<Archive> cameras) {
    String count = "SELECT count(*) FROM search_parts WHERE agent = ? AND findings IS NULL";
    for (String agent : cameras.stream().map(Archive::agent).distinct().toList()) {
      if (db.sql(count).param(agent).query(Long.class).single() >= MOST_WAITING) {
        throw new ApiException(
            429, "The camera's agent has 100 searches waiting. Try again later.");
      }
    }
  }
}
