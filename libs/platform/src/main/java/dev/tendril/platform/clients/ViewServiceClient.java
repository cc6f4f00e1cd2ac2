package dev.tendril.platform.clients;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.annotation.HttpExchange;

@HttpExchange("http://view/internal")
public interface ViewServiceClient {
  record ReceptionState(String state) {}

  record WebhookHosts(Set<String> hosts) {}

  /** The query that a view's stored rows come from, and the types whose readings are in them. */
  record FilledView(String query, List<String> types) {}

  record ViewRowPage(FilledView view, List<Map<String, Object>> rows, @Nullable UUID next) {}

  /** Throws a 404 if there is no such view. */
  @GetExchange("/views/{name}")
  FilledView view(@PathVariable String name);

  /**
   * Rows in an order that their values do not change, so paging gives each once. Throws a 409 if
   * the view has failed or is not filled yet.
   */
  @GetExchange("/views/{name}/rows")
  ViewRowPage viewRows(
      @PathVariable String name, @RequestParam(required = false) @Nullable UUID after);

  /** Returns an asynchronous job's state once the job ends, or when the wait is over. */
  @GetExchange("/receptions/{id}?wait={waitMillis}ms")
  ReceptionState reception(@PathVariable String id, @PathVariable long waitMillis);

  @GetExchange("/webhook-hosts")
  WebhookHosts webhookHosts();
}
