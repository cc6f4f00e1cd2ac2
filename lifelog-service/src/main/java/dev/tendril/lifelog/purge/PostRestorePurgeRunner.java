package dev.tendril.lifelog.purge;

import static dev.tendril.model.HubComponent.LIFELOG;
import static dev.tendril.platform.trust.HashFunctions.tombstoneHex;

import dev.tendril.history.log.LifelogRowMappers;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.SubjectId;
import dev.tendril.platform.trust.ReceptionIdSigner;
import java.util.Set;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * At start-up, permanently deletes again the subjects that a restored backup brought back. {@code
 * tendril restore} marks each with a {@code tombstones} row whose {@code closed} is infinity.
 */
@Component
final class PostRestorePurgeRunner implements ApplicationRunner {
  private final JdbcClient db;
  private final SubjectPurgeCoordinator purges;
  private final ReceptionIdSigner receptions;

  PostRestorePurgeRunner(
      JdbcClient db, SubjectPurgeCoordinator purges, ReceptionIdSigner receptions) {
    this.db = db;
    this.purges = purges;
    this.receptions = receptions;
  }

  @Override
  public void run(ApplicationArguments arguments) {
    Set<String> hashes =
        db.sql("SELECT encode(subject_hash, 'hex') FROM tombstones WHERE closed = 'infinity'")
            .query((row, index) -> row.getString(1))
            .set();
    if (hashes.isEmpty()) {
      return;
    }
    var all =
        db.sql("SELECT type, id FROM subjects").query((row, i) -> LifelogRowMappers.subject(row));
    for (SubjectId subject : all.list()) {
      if (hashes.contains(tombstoneHex(subject))) {
        purges.begin(receptions.issue(ApiCaller.service(LIFELOG.toString())), subject);
      }
    }
  }
}
