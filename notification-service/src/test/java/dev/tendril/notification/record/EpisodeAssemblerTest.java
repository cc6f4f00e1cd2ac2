package dev.tendril.notification.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.events.Matches.Kind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EpisodeAssemblerTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          an enter is repeated         | ENTER 1, ENTER 2, EXIT 3, ENTER 4               | 1-3, 4-
          an exit is repeated          | ENTER 1, EXIT 2, EXIT 3, UPDATE 4               | 1-2
          the exit's clock is behind   | ENTER 5, EXIT 4                                 | 5-5
          a late one is in a live one  | ENTER 1, ENTER 2 late, EXIT 3 late, EXIT 9      | 2-3, 1-9
          dead letters were replayed   | ENTER 1 late, EXIT 2, ENTER 3, EXIT 4 late      | 1-2, 3-4
          """)
  void notificationsPairUp(String when, String notified, String expected) {
    List<String> episodes = new ArrayList<>();
    var assembler =
        new EpisodeAssembler(
            each ->
                episodes.add(
                    each.started().getEpochSecond()
                        + "-"
                        + (each.ended() == null ? "" : each.ended().getEpochSecond())));
    for (String one : notified.split(", ", -1)) {
      String[] words = one.split(" ", -1);
      Instant time = Instant.ofEpochSecond(Long.parseLong(words[1]));
      assembler.add(
          new EpisodeAssembler.Notified(
              Kind.valueOf(words[0]),
              words.length > 2,
              time,
              "Worker/a",
              List.of(),
              Map.of(),
              null));
    }
    assembler.finish();
    assertThat(String.join(", ", episodes)).isEqualTo(expected);
  }
}
