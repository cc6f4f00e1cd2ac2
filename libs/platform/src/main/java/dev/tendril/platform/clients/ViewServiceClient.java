package dev.tendril.platform.clients;

import java.util.Set;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.annotation.HttpExchange;

@HttpExchange("http://view/internal")
public interface ViewServiceClient {
  record ReceptionState(String state) {}

  record WebhookHosts(Set<String> hosts) {}

  /** Returns an asynchronous job's state once the job ends, or when the wait is over. */
  @GetExchange("/receptions/{id}?wait={waitMillis}ms")
  ReceptionState reception(@PathVariable String id, @PathVariable long waitMillis);

  @GetExchange("/webhook-hosts")
  WebhookHosts webhookHosts();
}
