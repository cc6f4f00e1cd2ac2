package dev.tendril.ingest.sources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.ingest.RunningIngest;
import dev.tendril.model.ReadingSource;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.requests.ProblemResponseMapper;
import jakarta.persistence.EntityManagerFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Checks that repositories and plain SQL share one transaction, using sources as the example. */
class JpaTransactionTest {
  private static final ConfigurableApplicationContext SERVICE =
      RunningIngest.SHARED.service.context();

  private final SourceRepository sources = SERVICE.getBean(SourceRepository.class);
  private final JdbcClient db = SERVICE.getBean(JdbcClient.class);
  private final TransactionTemplate transaction = SERVICE.getBean(TransactionTemplate.class);

  @Test
  void entitiesAndSqlCommitTogether() {
    transaction.executeWithoutResult(
        status -> {
          insertBySql("both");
          sources.get("both").useAlgorithm(7);
        });

    assertThat(sources.get("both").definition().algorithm()).isEqualTo(7);
  }

  @Test
  void aRollbackUndoesFlushedEntitiesAndFreesTheConnection() {
    // More rounds than the pool has connections.
    for (int round = 0; round < 30; round++) {
      transaction.executeWithoutResult(
          status -> {
            sources.saveAndFlush(source("undone", "Van"));
            status.setRollbackOnly();
          });
    }

    assertThat(sources.existsById("undone")).isFalse();
  }

  @Test
  void anEntityThatFailsAtTheCommitUndoesTheSqlAndIsBadInput() {
    assertThatThrownBy(
            () ->
                transaction.executeWithoutResult(
                    status -> {
                      insertBySql("before-failure");
                      sources.save(source("second", "V\0n"));
                    }))
        .satisfies(
            failure -> assertThat(ProblemResponseMapper.describe(failure).status()).isEqualTo(400));

    assertThat(sources.existsById("before-failure")).isFalse();
  }

  @Test
  void plainSqlOpensNoEntityManager() {
    Object factory = SERVICE.getBean(EntityManagerFactory.class);
    transaction.executeWithoutResult(
        status -> {
          insertBySql("plain");
          assertThat(TransactionSynchronizationManager.hasResource(factory)).isFalse();
          sources.count();
          assertThat(TransactionSynchronizationManager.hasResource(factory)).isTrue();
        });
  }

  @Test
  void aLostConnectionIsAnOutageInAQueryAndAtTheCommit() {
    for (boolean query : List.of(true, false)) {
      assertThatThrownBy(
              () ->
                  transaction.executeWithoutResult(
                      status -> {
                        sources.save(source("lost", "Van"));
                        dropConnection();
                        if (query) {
                          sources.findByOrderByName();
                        }
                      }))
          .matches(OutageException::isOutage);
    }
    assertThat(sources.existsById("lost")).isFalse();
  }

  private void dropConnection() {
    int backend = db.sql("SELECT pg_backend_pid()").query(Integer.class).single();
    CompletableFuture.runAsync(
            () ->
                db.sql("SELECT pg_terminate_backend(?, 5000)").param(backend).query().singleValue())
        .join();
  }

  private void insertBySql(String name) {
    db.sql("INSERT INTO sources (name, type, shards) VALUES (?, 'Van', 1)").param(name).update();
  }

  private static StoredSource source(String name, String type) {
    return new StoredSource(new ReadingSource(name, type, null, 1, null, 0));
  }
}
