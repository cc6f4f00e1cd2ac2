package dev.tendril.query.frames;

import dev.tendril.dpl.SensorTaskQuery;
import dev.tendril.dpl.watching.DplServiceDefinition;
import dev.tendril.model.CameraSearchResult;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.UnitConverter;
import dev.tendril.model.events.ReceptionReport;
import dev.tendril.platform.FailureTolerantLoop;
import dev.tendril.platform.JdbcColumnConverter;
import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.broker.BrokerClient;
import dev.tendril.query.services.DplServiceCatalog;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Merges and reports the cameras' results of each frame search that is answered or overdue. */
@Component
final class FrameSearchResultMerger {
  /**
   * The merged result of a search, as its caller receives it.
   *
   * @param gaps what is missing and why, if the result is incomplete
   * @param keptSince the time of each camera's oldest frame; earlier times could not be searched
   */
  record Result(
      Set<String> columns,
      List<Map<String, Object>> rows,
      boolean complete,
      List<String> gaps,
      Map<String, Instant> keptSince) {}

  private static final String NO_ANSWER =
      "Its agent did not answer within %s."
          .formatted(UnitConverter.text(FrameSearchRepository.TIMEOUT));

  private record Search(String reception, String service, int version) {}

  private record CameraResult(String camera, @Nullable CameraSearchResult findings) {}

  private final JdbcClient db;
  private final TransactionTemplate transaction;
  private final DplServiceCatalog services;
  private final BrokerClient broker;
  private final Clock clock;
  private final PeriodicTaskScheduler.PeriodicTask task;

  FrameSearchResultMerger(
      JdbcClient db,
      TransactionTemplate transaction,
      DplServiceCatalog services,
      BrokerClient broker,
      Clock clock,
      PeriodicTaskScheduler scheduler) {
    this.db = db;
    this.transaction = transaction;
    this.services = services;
    this.broker = broker;
    this.clock = clock;
    task = scheduler.every(Duration.ofSeconds(5), "searches", this::completeAll);
  }

  void collectSoon() {
    task.wakeUp();
  }

  private void completeAll() {
    String sql =
        """
        SELECT reception, service, version FROM searches s
        WHERE deadline < ? OR NOT EXISTS (
          SELECT FROM search_parts p WHERE p.reception = s.reception AND findings IS NULL)
        """;
    List<Search> due =
        db.sql(sql)
            .param(JdbcColumnConverter.timestamp(clock.instant()))
            .query(Search.class)
            .list();
    FailureTolerantLoop.forEach(
        due, search -> transaction.executeWithoutResult(status -> complete(search)));
  }

  /** Reports before the commit, so a crash can only cause a duplicate report, which is harmless. */
  private void complete(Search search) {
    String lock = "SELECT 1 FROM searches WHERE reception = ? FOR UPDATE SKIP LOCKED";
    if (db.sql(lock).param(search.reception()).query(Integer.class).optional().isPresent()) {
      broker.report(List.of(report(search)));
      db.sql("DELETE FROM searches WHERE reception = ?").param(search.reception()).update();
    }
  }

  private ReceptionReport report(Search search) {
    List<CameraResult> parts =
        db.sql("SELECT camera, findings FROM search_parts WHERE reception = ? ORDER BY camera")
            .param(search.reception())
            .query((row, index) -> part(row.getString(1), row.getBytes(2)))
            .list();
    List<Map<String, Object>> rows = new ArrayList<>();
    List<String> gaps = new ArrayList<>();
    Map<String, Instant> keptSince = new TreeMap<>();
    for (CameraResult part : parts) {
      CameraSearchResult findings = part.findings();
      String gap = findings == null ? NO_ANSWER : findings.gap();
      if (gap != null) {
        gaps.add("Camera '%s': %s".formatted(part.camera(), gap));
      }
      if (findings != null && findings.keptSince() != null) {
        keptSince.put(part.camera(), findings.keptSince());
      }
      rows.addAll(findings == null ? List.of() : findings.rows());
    }
    if (parts.stream().allMatch(part -> part.findings() == null)) {
      return new ReceptionReport.Failure(search.reception(), String.join(" ", gaps));
    }
    rows.sort(Comparator.comparing(row -> Instant.parse(String.valueOf(row.get("time")))));
    DplServiceDefinition service =
        services.version(search.service(), search.version()).orElseThrow();
    Set<String> columns = new LinkedHashSet<>(List.of("id", "time"));
    columns.addAll(SensorTaskQuery.compile(service.query(), service.types()).columns());
    rows.forEach(row -> columns.addAll(row.keySet()));
    Result result = new Result(columns, rows, gaps.isEmpty(), gaps, keptSince);
    return new ReceptionReport.Result(
        search.reception(), JsonMappers.TEXT.writeValueAsString(result), List.of());
  }

  private static CameraResult part(String camera, byte @Nullable [] json) {
    return new CameraResult(
        camera, json == null ? null : JsonMappers.TEXT.readValue(json, CameraSearchResult.class));
  }
}
