package dev.tendril.view.views;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.api.Webhook;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.KeyRole;
import dev.tendril.platform.trust.AllowRoles;
import dev.tendril.results.ResultFileSender;
import dev.tendril.results.ResultFormat;
import dev.tendril.view.maintenance.ViewUpdateThreadRunner;
import dev.tendril.view.pushes.ViewWebhookDelivery;
import dev.tendril.view.pushes.ViewWebhookRepository;
import dev.tendril.web.webhooks.WebhookClient;
import io.swagger.v3.oas.annotations.Hidden;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.context.annotation.Import;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Import(ResultFileSender.class)
@Tag(name = "Views")
class ViewsController {
  private static final String EXAMPLE =
      "SELECT id, BUCKET(time, 1 hour) AS hour, AVG(Occupancy) AS mean FROM HISTORY(CarPark) GROUP BY id, hour";

  record ViewDefinition(
      @Schema(example = EXAMPLE) String query,
      @Schema(description = "Whether to go on counting readings that retention deletes")
          @Nullable Boolean keep,
      @Nullable Webhook webhook) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record View(
      @Schema(example = "hourly-occupancy") String name,
      @Schema(example = EXAMPLE) String query,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean keep,
      @Schema(allowableValues = {"filling", "active", "failed"}) String state,
      @Schema(description = "Why it has failed") @Nullable String reason,
      @Nullable Webhook webhook,
      ViewWebhookRepository.@Nullable Status push) {}

  private final ViewService views;
  private final ViewRowReader rows;
  private final ResultFileSender files;
  private final ViewWebhookRepository pushes;
  private final WebhookClient webhooks;
  private final ViewUpdateThreadRunner followers;

  ViewsController(
      ViewService views,
      ViewRowReader rows,
      ResultFileSender files,
      ViewWebhookRepository pushes,
      WebhookClient webhooks,
      ViewUpdateThreadRunner followers) {
    this.views = views;
    this.rows = rows;
    this.files = files;
    this.pushes = pushes;
    this.webhooks = webhooks;
    this.followers = followers;
  }

  @PutMapping("/v1/views/{name}")
  @Operation(
      summary = "Create or replace a view, and fill it from history",
      description = "Only this answer shows the webhook's secret.")
  View put(ApiCaller caller, @PathVariable String name, @RequestBody ViewDefinition definition) {
    Webhook before = views.find(name).flatMap(view -> pushes.webhook(view.key())).orElse(null);
    Webhook webhook =
        definition.webhook() == null ? null : webhooks.accept(definition.webhook(), before);
    views.define(
        name, definition.query(), Objects.requireNonNullElse(definition.keep(), false), webhook);
    return show(views.get(name, caller), webhook);
  }

  @GetMapping("/v1/views/{name}")
  @AllowRoles(KeyRole.PARTNER)
  @Operation(summary = "Read a view's definition and state")
  View get(ApiCaller caller, @PathVariable String name) {
    return showTo(caller, views.get(name, caller));
  }

  @GetMapping("/v1/views")
  @AllowRoles(KeyRole.PARTNER)
  @Operation(summary = "List the views over types that the key may read")
  Page<View> list(ApiCaller caller, @ParameterObject PagingParams paging) {
    return views.list(caller, paging).map(view -> showTo(caller, view));
  }

  @GetMapping("/v1/views/{name}/rows")
  @AllowRoles(KeyRole.PARTNER)
  @Operation(summary = "List a view's rows, by its ORDER BY and then its GROUP BY")
  @Nullable ResponseEntity<Page<Map<String, Object>>> rows(
      ApiCaller caller,
      @PathVariable String name,
      @Parameter(description = "A DPL condition on the view's columns")
          @RequestParam(required = false)
          @Nullable String where,
      @Parameter(description = ResultFormat.CHOICES) @RequestParam(required = false)
          @Nullable String format,
      @Parameter(hidden = true) @RequestHeader(name = "Accept", defaultValue = "*/*") String accept,
      @ParameterObject PagingParams paging,
      HttpServletResponse response)
      throws IOException {
    ResultFormat chosen = ResultFormat.choose(format, accept);
    if (chosen == ResultFormat.JSON) {
      return ResponseEntity.ok()
          .contentType(MediaType.APPLICATION_JSON)
          .body(rows.page(name, caller, where, paging));
    }
    if (paging.limit() != null || paging.cursor() != null) {
      throw new BadInputException(
          "A file has all the rows, so it takes no 'limit' or 'cursor'. Narrow it with 'where'.");
    }
    files.send(caller, chosen, name, response, file -> rows.write(name, caller, where, file));
    return null;
  }

  @GetMapping("/v1/views/{name}/deliveries")
  @Operation(summary = "List the last 1,000 messages to a view's webhook, newest first")
  Page<ViewWebhookDelivery> deliveries(
      ApiCaller caller, @PathVariable String name, @ParameterObject PagingParams paging) {
    return pushes.log(views.get(name, caller).key(), paging);
  }

  @DeleteMapping("/v1/views/{name}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  @Operation(summary = "Delete a view, with its rows and its unsent messages")
  void delete(@PathVariable String name) {
    views.delete(name);
  }

  /** Tells lifelog-service up to which number the views have read the change log, for pruning. */
  @Hidden
  @GetMapping("/internal/log-position")
  Map<String, Long> logPosition() {
    return Map.of("number", followers.lowest());
  }

  /** A webhook's URL may hold a token, so only admins see it. */
  private View showTo(ApiCaller caller, StoredView view) {
    Optional<Webhook> webhook = caller.admin() ? pushes.webhook(view.key()) : Optional.empty();
    return show(view, webhook.map(Webhook::withoutSecret).orElse(null));
  }

  private View show(StoredView view, @Nullable Webhook webhook) {
    String working = view.filled() ? "active" : "filling";
    return new View(
        view.name(),
        view.query(),
        view.keep(),
        view.problem() == null ? working : "failed",
        view.problem(),
        webhook,
        webhook == null ? null : pushes.status(view.key()).orElse(null));
  }
}
