package dev.tendril.e2e.mesh;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.dens.merge.Message;
import dev.tendril.dens.merge.Message.Difference;
import dev.tendril.dens.merge.Message.Hashes;
import dev.tendril.dens.merge.Message.Listing;
import dev.tendril.dens.merge.Message.Part;
import dev.tendril.dens.merge.Message.Summary;
import dev.tendril.dens.state.Digest;
import dev.tendril.dens.state.Dot;
import dev.tendril.dens.state.Entry;
import dev.tendril.e2e.harness.Client;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.security.SecureRandom;
import java.util.List;
import java.util.stream.IntStream;

/** Plays an agent at the hub's merge, and says whatever a test tells it to. */
final class ScriptedAgent {
  private final Client client;
  private Dot last = Dot.first(new SecureRandom());
  private boolean used;

  ScriptedAgent(Client agent) {
    client = agent.with("Content-Type", "application/octet-stream");
  }

  Dot dot() {
    last = used ? last.next() : last;
    used = true;
    return last;
  }

  void bring(Entry... entries) {
    ask(new Difference(List.of(entries), List.of()), 204);
  }

  /** All that the hub has for the site. */
  <T> List<T> fetch(Class<T> kind) {
    ask(new Summary(0, new long[0]), 200);
    List<Part> everything =
        IntStream.range(0, Digest.BRANCHES)
            .mapToObj(branch -> new Part(1, new int[] {0}, new Hashes(branch, new long[0])))
            .toList();
    Difference all = (Difference) Message.read(ask(new Listing(everything), 200));
    return all.entries().stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  private byte[] ask(Message message, int status) {
    HttpResponse<byte[]> answer =
        client.exchange("POST", "/v1/mesh/merges", message.bytes(), BodyHandlers.ofByteArray());
    assertThat(answer.statusCode()).as(() -> new String(answer.body(), UTF_8)).isEqualTo(status);
    return answer.body();
  }
}
