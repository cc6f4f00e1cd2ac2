package dev.tendril.notification.record;

import dev.tendril.platform.clients.NotificationServiceClient.EpisodePage;
import dev.tendril.platform.clients.NotificationServiceClient.EpisodeRequest;
import io.swagger.v3.oas.annotations.Hidden;
import java.util.Objects;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** Gives query-service what DPL's {@code EPISODES(service)} reads. That service checks grants. */
@Hidden
@RestController
final class InternalEpisodeController {
  private final JdbcClient db;
  private final TransactionTemplate transactions;

  InternalEpisodeController(JdbcClient db, TransactionTemplate transactions) {
    this.db = db;
    this.transactions = transactions;
  }

  @PostMapping("/internal/episodes")
  EpisodePage episodes(@RequestBody EpisodeRequest request) {
    return Objects.requireNonNull(
        transactions.execute(status -> new EpisodePageReader(request).read(db)));
  }
}
