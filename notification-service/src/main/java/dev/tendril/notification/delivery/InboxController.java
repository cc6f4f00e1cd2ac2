package dev.tendril.notification.delivery;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tendril.api.ApiException;
import dev.tendril.api.PagingParams;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.KeyRole;
import dev.tendril.model.Verdict;
import dev.tendril.notification.inbox.DeliveryReceiptRecorder;
import dev.tendril.notification.inbox.DeliveryReceiptRecorder.Receiver;
import dev.tendril.notification.inbox.InboxEvictor;
import dev.tendril.notification.inbox.InboxReader;
import dev.tendril.notification.inbox.InboxReader.ReadRequest;
import dev.tendril.notification.subscriptions.StoredSubscription;
import dev.tendril.notification.subscriptions.SubscriptionRepository;
import dev.tendril.notification.subscriptions.SubscriptionStatusReader;
import dev.tendril.platform.trust.AllowRoles;
import dev.tendril.subscriptions.Acknowledgement;
import dev.tendril.subscriptions.InboxContents;
import dev.tendril.subscriptions.InboxSseFormatter;
import dev.tendril.subscriptions.InboxWaitLimits;
import dev.tendril.subscriptions.LongPollCondition;
import dev.tendril.subscriptions.LongPollResponse;
import dev.tendril.subscriptions.NotificationView;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** A read that has to wait is answered with 202, and its response goes over the gateway's link. */
@RestController
@RequestMapping("/v1/subscriptions/{id}")
@Tag(name = "Subscriptions")
@AllowRoles({KeyRole.PARTNER, KeyRole.DEVICE, KeyRole.AGENT})
final class InboxController {
  private final SubscriptionRepository subscriptions;
  private final InboxReader inboxes;
  private final InboxEvictor evictor;
  private final DeliveryReceiptRecorder receipts;
  private final InboxDispatcher dispatcher;
  private final SubscriptionStatusReader verdicts;
  private final InboxLinkController links;

  InboxController(
      SubscriptionRepository subscriptions,
      InboxReader inboxes,
      InboxEvictor evictor,
      DeliveryReceiptRecorder receipts,
      InboxDispatcher dispatcher,
      SubscriptionStatusReader verdicts,
      InboxLinkController links) {
    this.subscriptions = subscriptions;
    this.inboxes = inboxes;
    this.evictor = evictor;
    this.receipts = receipts;
    this.dispatcher = dispatcher;
    this.verdicts = verdicts;
    this.links = links;
  }

  @GetMapping("/verdict")
  @Operation(
      operationId = "getVerdict",
      summary = "Read whether a row stands, may stand, or is proved not to")
  Verdict verdict(ApiCaller caller, @PathVariable String id) {
    UUID subscription = subscriptions.visibleTo(caller, id).id();
    var status = verdicts.statuses(List.of(subscription), caller.admin()).get(subscription);
    if (status == null) {
      throw ApiException.missing("subscription", id);
    }
    return status.verdict();
  }

  @GetMapping("/notifications")
  @Operation(
      operationId = "readInbox",
      summary = "Read the notifications that are not yet acknowledged",
      description = "With `Accept: text/event-stream`, the same as server-sent events.")
  // Documents only JSON: a generated client would also accept the stream, and never return.
  @ApiResponse(
      responseCode = "200",
      description = "Oldest first",
      content =
          @Content(
              mediaType = MediaType.APPLICATION_JSON_VALUE,
              schema = @Schema(implementation = LongPollResponse.class)))
  ResponseEntity<LongPollResponse> poll(
      ApiCaller caller,
      @PathVariable String id,
      @Parameter(description = "How long to hold the call while there are none", example = "30s")
          @RequestParam(defaultValue = "0s")
          String wait,
      @ParameterObject PagingParams paging,
      @Parameter(
              description =
                  "The verdict's state that the client shows. Any other is answered at once.",
              example = "clear")
          @RequestParam(required = false)
          @Nullable String verdict,
      HttpServletRequest request) {
    StoredSubscription subscription = subscriptions.visibleTo(caller, id);
    long after = inboxes.positionOf(subscription.id(), paging.cursor());
    ReadRequest query = prepareRead(caller, subscription, after, paging.fetch() - 1);
    var timeout = InboxWaitLimits.parseWait(wait);
    var condition = new LongPollCondition(verdict);
    var delivered = deliveredTo(caller, subscription);
    InboxContents first =
        inboxes
            .read(List.of(query))
            .get(0)
            .orElseThrow(() -> ApiException.missing("subscription", id));
    if (timeout.isZero() || condition.metBy(first)) {
      delivered.accept(first.items());
      return InboxLongPoll.answerOf(first);
    }
    InboxLinkResponse response = links.responseTo(request);
    var poll = new InboxLongPoll(query, condition, first, response, delivered);
    var timer = new CompletableFuture<Boolean>();
    hold(poll, response, () -> timer.cancel(false));
    var unused =
        timer.completeOnTimeout(true, timeout.toMillis(), MILLISECONDS).thenRun(poll::onTimeout);
    return ResponseEntity.accepted().build();
  }

  @GetMapping(path = "/notifications", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
  @ResponseStatus(HttpStatus.ACCEPTED)
  @Operation(hidden = true)
  void stream(
      ApiCaller caller,
      @PathVariable String id,
      @RequestHeader(name = "Last-Event-ID", required = false) @Nullable String lastEvent,
      HttpServletRequest request) {
    StoredSubscription subscription = subscriptions.visibleTo(caller, id);
    long after = inboxes.resumeAfter(subscription.id(), lastEvent);
    ReadRequest query = prepareRead(caller, subscription, after, InboxSseFormatter.BATCH_SIZE);
    InboxLinkResponse response = links.responseTo(request);
    hold(
        new InboxEventStream(query, response, deliveredTo(caller, subscription)),
        response,
        () -> {});
  }

  @PostMapping("/acks")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  @Operation(
      summary = "Acknowledge notifications or give a receipt, so that they are not offered again")
  void acknowledge(ApiCaller caller, @PathVariable String id, @RequestBody Acknowledgement body) {
    UUID subscription = subscriptions.visibleTo(caller, id).id();
    List<String> ids = body.idsIn(subscription);
    if (body.fromDevice()) {
      receipts.receive(subscription, ids, receiver(caller));
    } else {
      receipts.acknowledge(subscription, ids, receiver(caller));
    }
  }

  /** The dispatcher reads the inbox at once, so nothing that arrived meanwhile is missed. */
  private void hold(WaitingInboxRequest listener, InboxLinkResponse response, Runnable onClosed) {
    dispatcher.add(listener);
    response.open(
        () -> dispatcher.wake(List.of(listener)),
        () -> {
          dispatcher.remove(listener);
          onClosed.run();
        });
  }

  private ReadRequest prepareRead(
      ApiCaller caller, StoredSubscription inbox, long after, int most) {
    if (inbox.options().storage().validFor() != null && inbox.backlog() > 0) {
      evictor.expire(List.of(inbox.id()));
    }
    return new ReadRequest(inbox.id(), after, most, caller.admin());
  }

  private Consumer<List<NotificationView>> deliveredTo(ApiCaller caller, StoredSubscription inbox) {
    return inbox.ownedBy(caller) ? sent -> receipts.delivered(sent, receiver(caller)) : sent -> {};
  }

  private static Receiver receiver(ApiCaller caller) {
    return new Receiver(caller.label(), caller.id(), caller.owner());
  }
}
