package dev.tendril.agent.camera;

import com.google.common.base.Suppliers;
import dev.tendril.dpl.eval.CameraFrameAnalyser;
import dev.tendril.model.BadInputException;
import dev.tendril.model.ImageRegion;
import dev.tendril.vision.DecodedImage;
import dev.tendril.vision.MotionDetectionGrid;
import dev.tendril.vision.parking.ParkingOccupancyDetector;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Detects motion and occupancy in a frame, lazily and once for all queries. Not thread-safe. */
public final class FrameAnalysis implements CameraFrameAnalyser {
  private static final ThreadLocal<ParkingOccupancyDetector> DETECTOR =
      ThreadLocal.withInitial(ParkingOccupancyDetector::shipped);

  private final Supplier<Optional<DecodedImage>> picture;
  private final Supplier<Optional<MotionDetectionGrid>> grey;
  private final Supplier<Optional<MotionDetectionGrid.ChangedCells>> changes;
  private final Consumer<BadInputException> onError;
  private final Map<ImageRegion, Optional<Boolean>> motion = new HashMap<>();
  private final Map<ImageRegion, Optional<Boolean>> occupied = new HashMap<>();

  /** Decodes on first use. {@code onError} learns why a result is null: a bad image or region. */
  public FrameAnalysis(
      Supplier<DecodedImage> decoding,
      @Nullable FrameAnalysis before,
      Consumer<BadInputException> onError) {
    this.onError = onError;
    // Only `changes` may refer to the previous frame, or every earlier frame would stay in memory.
    Supplier<Optional<DecodedImage>> decoded =
        Suppliers.memoize(() -> attempt(() -> Optional.of(decoding.get()), onError));
    Supplier<Optional<MotionDetectionGrid>> own =
        Suppliers.memoize(() -> decoded.get().map(MotionDetectionGrid::new));
    Supplier<Optional<MotionDetectionGrid>> earlier =
        before == null ? Optional::empty : before.grey;
    picture = decoded;
    grey = own;
    changes =
        Suppliers.memoize(
            () -> own.get().flatMap(now -> earlier.get().filter(now::sameSizeAs).map(now::since)));
  }

  private FrameAnalysis(Optional<MotionDetectionGrid> kept) {
    onError = cause -> {};
    picture = Optional::empty;
    grey = () -> kept;
    changes = Optional::empty;
  }

  /** Keeps only the greyscale image, which is all that the next frame needs to detect motion. */
  FrameAnalysis forNextFrame() {
    return new FrameAnalysis(grey.get());
  }

  @Override
  public @Nullable Boolean motion(ImageRegion region) {
    return answer(motion, region, part -> changes.get().map(all -> all.in(part)));
  }

  @Override
  public @Nullable Boolean occupied(ImageRegion region) {
    return answer(
        occupied, region, space -> picture.get().map(all -> DETECTOR.get().occupied(all, space)));
  }

  private @Nullable Boolean answer(
      Map<ImageRegion, Optional<Boolean>> known,
      ImageRegion region,
      Function<ImageRegion, Optional<Boolean>> work) {
    return known.computeIfAbsent(region, it -> attempt(() -> work.apply(it), onError)).orElse(null);
  }

  private static <T> Optional<T> attempt(
      Supplier<Optional<T>> work, Consumer<BadInputException> onError) {
    try {
      return work.get();
    } catch (BadInputException e) {
      onError.accept(e);
      return Optional.empty();
    }
  }
}
