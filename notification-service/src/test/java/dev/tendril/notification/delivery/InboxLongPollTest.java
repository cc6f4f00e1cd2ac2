package dev.tendril.notification.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.JsonMappers;
import dev.tendril.model.events.InboxLinkProtocol.Frame;
import java.io.ByteArrayOutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class InboxLongPollTest {
  @Test
  void aPollThatEndsOnACongestedLinkGivesNoOutdatedVerdict() throws Exception {
    InboxLinkSender link = new InboxLinkSender();
    InboxLinkResponse response = new InboxLinkResponse(link, 1);
    response.open(() -> {}, () -> {});
    link.send(new Frame(2, null, new byte[5 << 20], false, false));

    new InboxLongPoll(null, null, null, response, items -> {}).onTimeout();

    assertThat(lastFrameOf(link).head().status()).isEqualTo(503);
  }

  private static Frame lastFrameOf(InboxLinkSender link) throws Exception {
    var gateway =
        new ByteArrayOutputStream() {
          @Override
          public void flush() {
            link.close();
          }
        };
    link.writeTo(gateway);
    List<String> lines = gateway.toString(UTF_8).lines().toList();
    return JsonMappers.TEXT.readValue(lines.get(lines.size() - 1), Frame.class);
  }
}
