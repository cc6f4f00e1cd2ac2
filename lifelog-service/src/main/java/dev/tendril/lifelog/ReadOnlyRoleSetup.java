package dev.tendril.lifelog;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Sets up the database role that users' queries run as. Runs at each start, because a restored dump
 * has no roles. Start-up fails if this database once had the role and cannot get it back.
 */
@Component("readerRole") // The bean name is the key in the health endpoint.
final class ReadOnlyRoleSetup implements HealthIndicator {
  private static final Logger log = LoggerFactory.getLogger(ReadOnlyRoleSetup.class);

  /** Creates and grants the role. Refused steps are ignored, as an admin may have done them. */
  private static final String SET_UP =
      """
      DO $$
      BEGIN
        -- Two grants on one object at once would fail.
        LOCK TABLE reader_role IN EXCLUSIVE MODE;
        BEGIN
          IF to_regrole('tendril_reader') IS NULL THEN
            CREATE ROLE tendril_reader NOLOGIN;
          END IF;
        EXCEPTION WHEN insufficient_privilege OR duplicate_object OR unique_violation THEN NULL;
        END;
        -- Since PostgreSQL 16, a member is not always allowed to take the role on.
        IF NOT pg_has_role(to_regrole('tendril_reader'),
            CASE WHEN current_setting('server_version_num')::int >= 160000 THEN 'SET' ELSE 'MEMBER' END) THEN
          GRANT tendril_reader TO current_user;
        END IF;
        GRANT USAGE ON SCHEMA published TO tendril_reader;
        GRANT SELECT ON published.types, published.subjects, published.readings
          TO tendril_reader;
      EXCEPTION WHEN insufficient_privilege OR undefined_object THEN NULL;
      END $$
      """;

  /** Evaluates to SQL NULL if the role does not exist. */
  private static final String GRANTED =
      "has_schema_privilege(to_regrole('tendril_reader'), 'published', 'USAGE')";

  private static final String REMEDY =
      "As the server's admin, run: CREATE ROLE tendril_reader; GRANT tendril_reader TO %s;";

  private final boolean inUse;

  ReadOnlyRoleSetup(
      JdbcClient db,
      MeterRegistry meters,
      @Value("${tendril.queries-without-role:false}") boolean waived) {
    db.sql(SET_UP).update();
    inUse = holds(db, GRANTED + " AND pg_has_role(to_regrole('tendril_reader'), 'MEMBER')");
    if (!inUse) {
      String remedy =
          REMEDY.formatted(db.sql("SELECT quote_ident(current_user)").query(String.class).single());
      if (!waived && holds(db, GRANTED + " OR (SELECT required FROM reader_role)")) {
        throw new IllegalStateException(
            "Queries on this database ran as the role tendril_reader, which its user cannot set up here. "
                + remedy
                + " Or set TENDRIL_QUERIES_WITHOUT_ROLE=true");
      }
      log.warn("Queries run without the role tendril_reader, only read-only. {}", remedy);
    }
    db.sql(
            """
            INSERT INTO reader_role (required) VALUES (?)
            ON CONFLICT (only_row) DO UPDATE SET required = excluded.required
            """)
        .param(inUse)
        .update();
    Gauge.builder("tendril.reader.role", () -> inUse ? 1 : 0).register(meters);
  }

  @Override
  public Health health() {
    return Health.up().withDetail("inUse", inUse).build();
  }

  private static boolean holds(JdbcClient db, String condition) {
    return db.sql("SELECT (%s) IS TRUE".formatted(condition)).query(Boolean.class).single();
  }
}
