package dev.tendril.agent.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.agent.config.Config;
import dev.tendril.agent.running.Status;
import dev.tendril.agent.store.Store;
import dev.tendril.model.Items;
import dev.tendril.model.Json;
import dev.tendril.model.Reading;
import dev.tendril.model.events.Parcel;
import dev.tendril.model.marks.Marks;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutboxTest {
  private static final Marks BUSY =
      Marks.NONE.evaluatedFor(
          IntStream.range(0, 100).mapToObj(n -> new UUID(n, n).toString()).toList());

  @Test
  void marksComeBackAsTheyWereThoughARepeatedListIsKeptOnce(@TempDir Path folder) {
    try (Store store = new Store(folder)) {
      Status status = new Status();
      Outbox outbox = new Outbox(Config.empty(), store, status);
      List<Parcel> parcels = new ArrayList<>(Collections.nCopies(50, parcel(BUSY, BUSY)));
      parcels.add(parcel(Marks.NONE.evaluatedFor(List.of("one")), null));
      parcels.add(parcel(Marks.NONE.evaluatedFor(List.of("other"))));

      store.run(sql -> parcels.forEach(outbox::add));

      assertThat(
              outbox.after(0, 100).stream()
                  .map(
                      entry -> Json.TEXT.readValue(outbox.json(entry).orElseThrow(), Parcel.class)))
          .containsExactlyElementsOf(parcels);
      assertThat(status.figures().get("outbox.bytes")).isLessThan(400L * parcels.size());
    }
  }

  @Test
  void aParcelThatWaitsKeepsOnlyItsOwnList(@TempDir Path folder) {
    try (Store store = new Store(folder)) {
      Outbox outbox = new Outbox(Config.empty(), store, new Status());
      Parcel waiting = parcel(BUSY);
      long number = outbox.add(waiting);
      outbox.add(parcel(BUSY));
      outbox.add(parcel(Marks.NONE.evaluatedFor(List.of("other"))));

      outbox.after(number, 100).forEach(outbox::remove);
      outbox.shrink();

      long lists = store.get(sql -> sql.number("SELECT count(*) FROM outbox_evaluations"));
      assertThat(lists).isOne();
      byte[] json = outbox.json(outbox.after(0, 1).get(0)).orElseThrow();
      assertThat(Json.TEXT.readValue(json, Parcel.class)).isEqualTo(waiting);
    }
  }

  private static Parcel parcel(Marks... marks) {
    return Parcel.of(
        "s",
        Arrays.stream(marks)
            .map(each -> new Reading("a", Instant.EPOCH, 1, Items.of(Map.of("n", 1)), each))
            .toList());
  }
}
