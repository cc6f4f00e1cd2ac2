package dev.tendril.gateway.inboxes;

import static dev.tendril.platform.memory.MemoryBudget.Use.STREAMS;
import static dev.tendril.testkit.Await.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.model.events.InboxLinkProtocol.Frame;
import dev.tendril.model.events.InboxLinkProtocol.Head;
import dev.tendril.platform.memory.MemoryBudget;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.http.server.reactive.ReactorHttpHandlerAdapter;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

class BufferedInboxResponseTest {
  private static final Head OK = new Head(200, Map.of("Content-Type", "text/event-stream"));

  /** More than the buffers between two sockets can take. */
  private static final int LARGE = 16 << 20;

  private final MemoryBudget budget = new MemoryBudget(40 << 20);
  private final BufferedInboxResponse held = new BufferedInboxResponse(budget, false);
  private final List<Long> written = new CopyOnWriteArrayList<>();
  private final DisposableServer server =
      HttpServer.create()
          .host("127.0.0.1")
          .handle(
              new ReactorHttpHandlerAdapter(
                  (request, response) ->
                      held.writeTo(response, frame -> written.add(frame.call()))
                          .doFinally(signal -> held.close())))
          .bindNow();

  @AfterEach
  void stop() {
    server.disposeNow();
  }

  @Test
  void aFrameHoldsMemoryAndIsNotConfirmedUntilTheClientReadsIt() throws IOException {
    long idle = budget.held(STREAMS);
    held.offer(new Frame(1, OK, new byte[10], false, false));
    held.offer(new Frame(2, null, new byte[LARGE], true, false));

    try (Socket client = connect()) {
      client.getInputStream().readNBytes(1_000);
      assertThat(written).containsExactly(1L);
      assertThat(budget.held(STREAMS)).isEqualTo(idle + LARGE);

      client.getInputStream().readNBytes(LARGE - 1_000);
      eventually().until(() -> written.size() == 2);
      assertThat(budget.held(STREAMS)).isEqualTo(idle);
    }
    eventually().until(() -> budget.held(STREAMS) == 0);
  }

  @Test
  void aFrameThatDoesNotFitCutsTheStreamBeforeAnyLaterOne() throws IOException {
    held.offer(new Frame(1, OK, "first".getBytes(UTF_8), false, false));
    try (Socket client = connect()) {
      eventually().until(() -> written.size() == 1);
      held.offer(new Frame(2, null, new byte[2 * LARGE], false, false));
      held.offer(new Frame(3, null, "third".getBytes(UTF_8), false, false));

      assertThat(new String(client.getInputStream().readAllBytes(), UTF_8)).endsWith("first\r\n");
    }
  }

  @Test
  void streamsAreRefusedWhileThoseThatAreOpenStillHaveRoomForEvents() {
    List<BufferedInboxResponse> open = new ArrayList<>();
    assertThatThrownBy(
            () -> {
              while (open.size() < 10_000) {
                open.add(new BufferedInboxResponse(budget, false));
              }
            })
        .hasMessageStartingWith("There is no memory for more streams");

    assertThat(budget.free(STREAMS)).isGreaterThan(1_000L * open.size());
  }

  private Socket connect() throws IOException {
    Socket client = new Socket(InetAddress.getLoopbackAddress(), server.port());
    client.setSoTimeout(60_000);
    client.getOutputStream().write("GET / HTTP/1.1\r\nHost: hub\r\n\r\n".getBytes(UTF_8));
    return client;
  }
}
