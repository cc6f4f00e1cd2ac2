package dev.tendril.readings.decoding;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.DateTimeException;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class Rfc3339ScannerTest {
  private static final List<String> TIMES =
      List.of(
          "2026-05-01T08:00:00Z",
          "2016-12-31T23:59:50.5Z",
          "0001-01-01T00:00:00.123456789+14:00",
          "2024-02-29T12:30:59.250-00:30");
  private static final String TYPOS = "01234567896-+:.,TZz ٣";

  @Test
  void theStandardSpellingsTakeTheShortcut() {
    assertThat(TIMES).map(Rfc3339Scanner::scan).doesNotContainNull();
  }

  @Test
  void theShortcutAgreesWithTheRegularExpressionsEvenOnMistypedTimes() {
    Random random = new Random(1);
    for (int i = 0; i < 20_000; i++) {
      StringBuilder typed = new StringBuilder(TIMES.get(i % TIMES.size()));
      for (int typos = random.nextInt(3); typos > 0; typos--) {
        int at = random.nextInt(typed.length());
        String typo = String.valueOf(TYPOS.charAt(random.nextInt(TYPOS.length())));
        typed.replace(at, at + random.nextInt(2), typo.repeat(random.nextInt(2)));
      }
      String text = typed.toString();

      assertThat(outcome(ParsedDateTime::of, text))
          .as(text)
          .isEqualTo(outcome(ParsedDateTime::byForms, text));
    }
  }

  private static Object outcome(Function<String, ParsedDateTime> parser, String text) {
    try {
      return parser.apply(text);
    } catch (DateTimeException e) {
      return "impossible";
    }
  }
}
