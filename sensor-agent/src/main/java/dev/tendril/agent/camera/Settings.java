package dev.tendril.agent.camera;

import dev.tendril.model.Invalid;
import dev.tendril.model.Names;
import dev.tendril.model.Units;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the configuration's {@code cameras}.
 *
 * @param source what tasks name as {@code from}
 * @param regions a file of {@link Outline}s
 * @param values items that each of its readings has
 */
record Settings(
    String id,
    String source,
    @Nullable String folder,
    @Nullable String snapshot,
    @Nullable String mjpeg,
    @Nullable String video,
    @Nullable String every,
    @Nullable String regions,
    @Nullable Map<String, Object> values,
    @Nullable Keeping archive) {

  private static final Duration SHORTEST = Duration.ofMillis(10);

  /** The bounds of an archive. */
  record Keeping(String size, @Nullable String age) {}

  void check() {
    Names.definition("camera", id);
    Names.definition("source", source);
    if (Stream.of(folder, snapshot, mjpeg, video).filter(Objects::nonNull).count() != 1) {
      throw new Invalid("Give exactly one of folder, snapshot, mjpeg and video.");
    }
    if (period().compareTo(SHORTEST) < 0) {
      throw new Invalid("'every' must be at least 10 ms.");
    }
  }

  Duration period() {
    return every == null ? Duration.ofSeconds(1) : Units.duration(every);
  }
}
