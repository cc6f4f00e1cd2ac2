package dev.tendril.view.aggregation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.history.segments.LoggedReading;
import dev.tendril.model.ItemValues;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.ValueKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ViewGroupPartitionerTest {
  private static final int VANS = 12_000;
  private static final int EACH = 10;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachGroupIsWrittenOnceInAnyOrderOfReadings(boolean interleaved) {
    var catalog =
        new TypeCatalog(
            List.of(new SubjectType("Van", null, null, Map.of("n", ValueKind.NUMBER), Map.of())));
    var query =
        new CompiledViewQuery("SELECT id, SUM(n) AS total FROM HISTORY(Van) GROUP BY id", catalog);
    List<String> written = new ArrayList<>();
    var buffer =
        new ViewDeltaBuffer(
            query,
            groups ->
                groups.forEach(
                    group ->
                        written.add(
                            query
                                .output(group, group.applyTo(null).orElseThrow())
                                .orElseThrow()
                                .json())));
    Stream<LoggedReading> readings =
        IntStream.range(0, VANS * EACH)
            .map(n -> interleaved ? n % VANS : n / EACH)
            .mapToObj(ViewGroupPartitionerTest::reading);

    ViewGroupPartitioner.addAll(readings::forEach, buffer);

    assertThat(written.stream().sorted().toList())
        .isEqualTo(
            IntStream.range(0, VANS)
                .mapToObj(van -> "{\"id\":\"v%d\",\"total\":%d}".formatted(van, van * EACH))
                .sorted()
                .toList());
  }

  private static LoggedReading reading(int van) {
    var values = ItemValues.of(Map.of("n", van));
    return new LoggedReading(
        new SubjectId("Van", "v" + van),
        Instant.EPOCH,
        0,
        Instant.EPOCH,
        0,
        "vans",
        0,
        values,
        false);
  }
}
