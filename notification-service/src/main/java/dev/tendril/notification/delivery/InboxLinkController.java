package dev.tendril.notification.delivery;

import dev.tendril.api.ApiException;
import dev.tendril.model.events.InboxLinkProtocol;
import dev.tendril.platform.OutageException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/**
 * Serves the one connection, the link, on which each gateway gets the responses to its streams and
 * long polls. {@link InboxLinkProtocol} describes the protocol.
 */
@RestController
final class InboxLinkController {
  private final Map<String, InboxLinkSender> links = new ConcurrentHashMap<>();

  /** Keeps its request's thread for as long as the link lasts. A gateway opens only one. */
  @GetMapping(InboxLinkProtocol.PATH + "{id}")
  void open(@PathVariable String id, HttpServletResponse response) {
    InboxLinkSender link = new InboxLinkSender();
    links.put(id, link);
    try {
      link.writeTo(response.getOutputStream());
    } catch (IOException expected) {
      // The gateway has gone, and its clients with it.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      links.remove(id);
      link.close();
    }
  }

  @PostMapping(InboxLinkProtocol.PATH + "{id}")
  void signal(@PathVariable String id, @RequestBody InboxLinkProtocol.Signals signals) {
    link(id).onSignals(signals);
  }

  /** The response to a request that the gateway has forwarded for a client. */
  InboxLinkResponse responseTo(HttpServletRequest request) {
    String id = request.getHeader(InboxLinkProtocol.LINK_HEADER);
    if (id == null) {
      throw new ApiException(400, "Only a GET can wait for notifications.");
    }
    return new InboxLinkResponse(
        link(id), Long.parseLong(request.getHeader(InboxLinkProtocol.CALL_HEADER)));
  }

  @EventListener(ContextClosedEvent.class)
  void closeAll() {
    links.values().forEach(InboxLinkSender::close);
  }

  private InboxLinkSender link(String id) {
    InboxLinkSender link = links.get(id);
    if (link == null) {
      throw new OutageException("The gateway has lost its link to notification-service.");
    }
    return link;
  }
}
