package dev.tendril.ingest.queueing;

import dev.tendril.platform.clients.IngestServiceClient.ShardActivity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Tells lifelog-service which queues may have a backlog, so that it need not probe the others. */
@RestController
final class ShardActivityController {
  private final ShardPublisher publisher;

  ShardActivityController(ShardPublisher publisher) {
    this.publisher = publisher;
  }

  @GetMapping("/internal/shard-activity")
  ShardActivity activity(@RequestParam long after) {
    return publisher.activity(after);
  }
}
