package dev.tendril.agent.camera;

import com.google.common.base.Suppliers;
import dev.tendril.dpl.eval.Sight;
import dev.tendril.model.Invalid;
import dev.tendril.model.Region;
import dev.tendril.vision.Grey;
import dev.tendril.vision.Picture;
import dev.tendril.vision.parking.Occupancy;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One frame, and all that has been worked out about it. Each step runs when a task first needs it,
 * and once, however many tasks do. One thread uses it.
 */
public final class Scene implements Sight {
  private static final ThreadLocal<Occupancy> DETECTOR =
      ThreadLocal.withInitial(Occupancy::shipped);

  private final Supplier<Optional<Picture>> picture;
  private final Supplier<Optional<Grey>> grey;
  private final Supplier<Optional<Grey.Changes>> changes;
  private final Consumer<Invalid> trouble;
  private final Map<Region, Optional<Boolean>> motion = new HashMap<>();
  private final Map<Region, Optional<Boolean>> occupied = new HashMap<>();

  /**
   * Decodes nothing yet.
   *
   * @param trouble hears why an answer is NULL: a broken picture, or a region outside it
   */
  public Scene(Supplier<Picture> decoding, @Nullable Scene before, Consumer<Invalid> trouble) {
    this.trouble = trouble;
    // Only `changes` may refer to the scene before, or each would keep all earlier ones alive.
    Supplier<Optional<Picture>> decoded =
        Suppliers.memoize(() -> attempt(() -> Optional.of(decoding.get()), trouble));
    Supplier<Optional<Grey>> own = Suppliers.memoize(() -> decoded.get().map(Grey::new));
    Supplier<Optional<Grey>> earlier = before == null ? Optional::empty : before.grey;
    picture = decoded;
    grey = own;
    changes =
        Suppliers.memoize(
            () -> own.get().flatMap(now -> earlier.get().filter(now::sameSizeAs).map(now::since)));
  }

  private Scene(Optional<Grey> kept) {
    trouble = cause -> {};
    picture = Optional::empty;
    grey = () -> kept;
    changes = Optional::empty;
  }

  /** All that the next frame needs of this one, which is a small part of its memory. */
  Scene remains() {
    return new Scene(grey.get());
  }

  @Override
  public @Nullable Boolean motion(Region region) {
    return answer(motion, region, part -> changes.get().map(all -> all.in(part)));
  }

  @Override
  public @Nullable Boolean occupied(Region region) {
    return answer(
        occupied, region, space -> picture.get().map(all -> DETECTOR.get().occupied(all, space)));
  }

  private @Nullable Boolean answer(
      Map<Region, Optional<Boolean>> known,
      Region region,
      Function<Region, Optional<Boolean>> work) {
    return known
        .computeIfAbsent(region, first -> attempt(() -> work.apply(region), trouble))
        .orElse(null);
  }

  private static <T> Optional<T> attempt(Supplier<Optional<T>> work, Consumer<Invalid> trouble) {
    try {
      return work.get();
    } catch (Invalid e) {
      trouble.accept(e);
      return Optional.empty();
    }
  }
}
