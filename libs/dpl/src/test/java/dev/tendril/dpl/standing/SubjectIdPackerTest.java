package dev.tendril.dpl.standing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.model.SubjectId;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SubjectIdPackerTest {
  @Test
  void subjectsAnswerToTheirOwnIdsAlone() {
    List<String> ids =
        List.of(
            "a",
            "A",
            "aa",
            "\0a",
            "š",
            "12345678",
            "123456789",
            "12345678š",
            "12345678a",
            "1234567890123456",
            "1234567890123457",
            "12345678901234567",
            "12345678901234568");
    for (String id : ids) {
      WatchedSubject subject =
          new WatchedSubject(
              new SubjectId("T", id),
              new SubjectTypeSettings("T", 1, 0, 0, 0, Set.of(), new BitSet()),
              0);
      assertThat(ids).filteredOn(subject::isNamed).containsExactly(id);
    }
  }
}
