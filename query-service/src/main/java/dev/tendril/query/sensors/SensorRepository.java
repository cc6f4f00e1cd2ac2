package dev.tendril.query.sensors;

import static dev.tendril.platform.JdbcColumnConverter.json;

import dev.tendril.api.PagingParams;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.JsonMappers;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Stores sensor descriptions. An agent sees and changes only those that its site registered. */
@Component
final class SensorRepository {
  private static final String VISIBLE = " (:owner::text IS NULL OR d.owner = :owner) ";
  private static final String BY_ID = " FROM sensor_descriptions d WHERE id = :id AND" + VISIBLE;

  private final JdbcClient db;

  SensorRepository(JdbcClient db) {
    this.db = db;
  }

  /** Returns false if an admin or another site has already registered the id. */
  boolean save(
      SensorDescription description, byte[] document, ApiCaller caller, @Nullable String agent) {
    return scopedTo(
                caller,
                """
                INSERT INTO sensor_descriptions AS d VALUES (:id, :owner, :key, :agent, :summary::jsonb, :document)
                ON CONFLICT (id) DO UPDATE SET owner = coalesce(excluded.owner, d.owner),
                  key = coalesce(excluded.key, d.key), agent = coalesce(excluded.agent, d.agent),
                  summary = excluded.summary, document = excluded.document
                WHERE"""
                    + VISIBLE)
            .param("id", description.id())
            .param("key", caller.admin() ? null : caller.id())
            .param("agent", agent)
            .param("summary", JsonMappers.TEXT.writeValueAsString(description))
            .param("document", document)
            .update()
        > 0;
  }

  List<SensorDescription> list(ApiCaller caller, PagingParams paging) {
    String sql = "SELECT summary FROM sensor_descriptions d WHERE id > :after AND" + VISIBLE;
    return scopedTo(caller, sql + "ORDER BY id LIMIT :fetch")
        .param("after", paging.after())
        .param("fetch", paging.fetch())
        .query(SensorRepository::summary)
        .list();
  }

  Optional<SensorDescription> find(ApiCaller caller, String id) {
    return scopedTo(caller, "SELECT summary" + BY_ID)
        .param("id", id)
        .query(SensorRepository::summary)
        .optional();
  }

  Optional<byte[]> document(ApiCaller caller, String id) {
    return scopedTo(caller, "SELECT document" + BY_ID)
        .param("id", id)
        .query((row, index) -> row.getBytes(1))
        .optional();
  }

  boolean delete(ApiCaller caller, String id) {
    return scopedTo(caller, "DELETE" + BY_ID).param("id", id).update() > 0;
  }

  private JdbcClient.StatementSpec scopedTo(ApiCaller caller, String sql) {
    return db.sql(sql).param("owner", caller.admin() ? null : SiteOwnerId.of(caller));
  }

  private static SensorDescription summary(ResultSet row, int index) throws SQLException {
    return json(row, "summary", SensorDescription.class);
  }
}
