package dev.tendril.query.frames;

import static dev.tendril.platform.JdbcColumnConverter.timestamp;

import dev.tendril.api.ApiException;
import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.NameRules;
import dev.tendril.platform.persistence.LockedTransactions;
import dev.tendril.query.sensors.SiteOwnerId;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Stores which agent keeps each camera's frames. Entries never expire: the frames may remain. */
@Component
final class CameraArchiveRepository {
  private static final int MOST_PER_SOURCE = 10_000;

  /** {@code agent} is the id of the agent's key. */
  record Archive(String source, String camera, String agent, Instant heard) {}

  private final JdbcClient db;
  private final LockedTransactions transactions;
  private final Clock clock;

  CameraArchiveRepository(JdbcClient db, LockedTransactions transactions, Clock clock) {
    this.db = db;
    this.transactions = transactions;
    this.clock = clock;
  }

  void register(String source, String camera, ApiCaller agent) {
    transactions.run("archives of " + source, () -> saveWithinLimit(source, camera, agent));
  }

  private void saveWithinLimit(String source, String camera, ApiCaller agent) {
    String count = "SELECT count(*) FROM archives WHERE source = ? AND camera <> ?";
    long others = db.sql(count).params(source, camera).query(Long.class).single();
    if (others >= MOST_PER_SOURCE) {
      throw ApiException.conflict(
          "Source '%s' has 10,000 archives, which is the most.".formatted(source));
    }
    int saved =
        db.sql(
                """
                INSERT INTO archives VALUES (?, ?, ?, ?, ?) ON CONFLICT (source, camera)
                DO UPDATE SET agent = excluded.agent, heard = excluded.heard WHERE archives.owner = excluded.owner
                """)
            .params(source, camera, agent.id(), SiteOwnerId.of(agent), timestamp(clock.instant()))
            .update();
    if (saved == 0) {
      throw ApiException.forbidden(
          "Camera '%s' of source '%s' is another site's. Rename this one, or have an admin delete that archive."
              .formatted(camera, source));
    }
  }

  List<Archive> ofSource(String source) {
    String sql = "SELECT * FROM archives WHERE source = ?";
    return db.sql(sql).param(source).query(Archive.class).list();
  }

  Page<Archive> list(PagingParams paging) {
    String sql =
        "SELECT * FROM archives WHERE source || '/' || camera > ? ORDER BY source || '/' || camera LIMIT ?";
    var found = db.sql(sql).params(paging.after(), paging.fetch()).query(Archive.class).list();
    return paging.page(found, archive -> archive.source() + "/" + archive.camera());
  }

  void delete(String source, String camera) {
    String sql = "DELETE FROM archives WHERE source = ? AND camera = ?";
    if (db.sql(sql).params(NameRules.storable(source), NameRules.storable(camera)).update() == 0) {
      throw ApiException.missing("archive", source + "/" + camera);
    }
  }
}
