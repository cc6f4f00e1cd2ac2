package dev.tendril.notification;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.events.InboxLinkProtocol;
import dev.tendril.model.events.InboxLinkProtocol.Frame;
import dev.tendril.platform.trust.JwtService;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/** Reads an inbox as the gateway would for one client, on a link of its own. */
final class StubGatewayCall {
  private static final long CALL = 1;

  private final String link = UUID.randomUUID().toString();
  private final RunningNotificationService service;
  private final BufferedReader frames;
  private Frame previous;

  private StubGatewayCall(RunningNotificationService service) {
    this.service = service;
    var open = service.request(JwtService.OF_GATEWAY, InboxLinkProtocol.PATH + link);
    InputStream body = service.send(open, BodyHandlers.ofInputStream()).join().body();
    frames = new BufferedReader(new InputStreamReader(body, UTF_8));
    previous = read();
  }

  /** The response's pieces. The service is told of each only when the next one is asked for. */
  static Stream<String> send(RunningNotificationService service, HttpRequest.Builder request) {
    var call = new StubGatewayCall(service);
    request
        .header(InboxLinkProtocol.LINK_HEADER, call.link)
        .header(InboxLinkProtocol.CALL_HEADER, "" + CALL);
    var answer = service.send(request, BodyHandlers.ofString()).join();
    var pieces =
        answer.statusCode() == 202
            ? Stream.generate(call::next).takeWhile(Objects::nonNull)
            : Stream.of(answer.body());
    return pieces.onClose(call::close);
  }

  private String next() {
    if (previous.last()) {
      return null;
    }
    if (previous.confirm()) {
      signal(List.of(CALL), List.of());
    }
    do {
      previous = read();
    } while (previous.call() != CALL);
    return new String(previous.body(), UTF_8);
  }

  private Frame read() {
    try {
      return JsonMappers.TEXT.readValue(frames.readLine(), Frame.class);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void signal(List<Long> confirmed, List<Long> closed) {
    var signals = new InboxLinkProtocol.Signals(confirmed, closed);
    service.call(JwtService.OF_GATEWAY, "POST", InboxLinkProtocol.PATH + link, signals, 200);
  }

  private void close() {
    signal(List.of(), List.of(CALL));
    try {
      frames.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
