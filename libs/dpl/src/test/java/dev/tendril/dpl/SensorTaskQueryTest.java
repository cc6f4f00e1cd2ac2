package dev.tendril.dpl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.dpl.eval.CameraFrameAnalyser;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.model.BadInputException;
import dev.tendril.model.ImageRegion;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Reading;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SensorTaskQueryTest {
  private static final String LEFT = "[[0, 0], [50, 0], [50, 50]]";
  private static final String RIGHT = "[[100, 0], [150, 0], [150, 50]]";

  private final List<ImageRegion> asked = new ArrayList<>();

  /** A fake camera frame in which a car moves on the left side. */
  private final CameraFrameAnalyser frame =
      new CameraFrameAnalyser() {
        @Override
        public Boolean motion(ImageRegion region) {
          asked.add(region);
          return region.equals(ImageRegion.of(LEFT));
        }

        @Override
        public Boolean occupied(ImageRegion region) {
          return motion(region);
        }
      };

  @Test
  void aRegionIsAnItemALiteralOrAParameter() {
    SensorTaskQuery task =
        SensorTaskQuery.compile(
                "SELECT OCCUPIED(frame, region) AS a, MOTION(frame, '%s') AS b, MOTION(frame, :r) AS c FROM READING"
                    .formatted(RIGHT),
                Map.of("r", DplType.REGION))
            .withParams(Map.of("r", List.of(List.of("0", "0"), List.of(50.0, 0), List.of(50, 50))));

    assertThat(apply(task, Map.of("region", LEFT)))
        .contains(Map.of("a", true, "b", false, "c", true));
    assertThat(apply(task, Map.of("region", "Europe"))).contains(Map.of("b", false, "c", true));
    assertThat(task.perRegion()).isTrue();
  }

  @Test
  void theStarNeverCopiesTheFrame() {
    SensorTaskQuery task =
        compile("SELECT * FROM READING WHERE MOTION(frame, '%s')".formatted(LEFT));

    assertThat(apply(task, Map.of("camera", "east"))).contains(Map.of("camera", "east"));
    assertThat(task.showsFrames()).isFalse();
    assertThat(compile("SELECT frame AS f FROM READING").showsFrames()).isTrue();
  }

  @Test
  void cheapConditionsAreTestedBeforeTheFrameIsLookedAt() {
    SensorTaskQuery task =
        compile("SELECT * FROM READING WHERE MOTION(frame, region) AND camera = 'west'");

    assertThat(apply(task, Map.of("camera", "east", "region", LEFT))).isEmpty();
    assertThat(asked).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      quoteCharacter = '`',
      value = {
        "camera = 'east' AND time > '2026-01-01T00:00:00Z' ¦ true",
        "camera = 'west' AND MOTION(frame, region) ¦ false",
        "id = 'west' ¦ false",
        "id = 'a-1' AND MOTION(frame, region) ¦ true",
        "camera = 'west' OR MOTION(frame, region) ¦ true"
      })
  void aCameraIsRuledOutOnlyByItsId(String where, boolean concerned) {
    assertThat(compile("SELECT frame FROM READING WHERE " + where).mayMatchCamera("east"))
        .isEqualTo(concerned);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '¦',
      quoteCharacter = '`',
      value = {
        "SELECT CAST(frame AS text) AS t FROM READING ¦ Cannot turn a frame into text.",
        "SELECT CONCAT(frame) AS t FROM READING ¦ Cannot turn a frame into text.",
        "SELECT COALESCE(frame) AS t FROM READING ¦ COALESCE cannot give a frame.",
        "SELECT CASE WHEN TRUE THEN frame END AS t FROM READING ¦ CASE cannot give a frame.",
        "SELECT MOTION(photo, region) AS m FROM READING ¦ MOTION needs a frame, which is written: frame.",
        "SELECT MOTION(frame, '/etc/hosts') AS m FROM READING ¦ Write a region as its corners",
        "SELECT MOTION(frame, '[[0,0],[0.5,0],[1,1]]') AS m FROM READING ¦ in pixels, not fractions",
        "SELECT READ_FILE('a') AS m FROM READING ¦ There is no function 'READ_FILE'.",
        "SELECT * FROM Worker ¦ A task sees only the reading in hand.",
        "SELECT * FROM READING EVERY 5 s ¦ A task cannot use EVERY."
      })
  void aBadTaskIsRefused(String query, String message) {
    assertThatThrownBy(() -> compile(query))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void onlyATaskLooksAtFrames() {
    assertThatThrownBy(
            () -> FilterAlgorithm.compile("SELECT MOTION(frame, region) AS m FROM READING"))
        .hasMessage("An algorithm cannot use MOTION, which is for a task on a camera's frames.");
  }

  private static SensorTaskQuery compile(String query) {
    return SensorTaskQuery.compile(query, Map.of());
  }

  private Optional<Map<String, Object>> apply(SensorTaskQuery task, Map<String, Object> items) {
    return task.apply(
            new Reading("a-1", Instant.EPOCH, 0, new ItemValues(items)), Instant.EPOCH, frame)
        .map(ItemValues::map);
  }
}
