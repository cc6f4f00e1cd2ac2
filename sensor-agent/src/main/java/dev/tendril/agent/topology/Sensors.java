package dev.tendril.agent.topology;

import dev.tendril.model.Items;
import dev.tendril.model.Point;
import dev.tendril.model.Reading;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Parcel;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The sensors that this agent has heard: the subjects of its readings, and its cameras. */
public final class Sensors {
  /** Beyond this, the one that has been silent longest is forgotten. */
  private static final int MOST = 2_000;

  /** One of {@code source} and {@code type} says what it is. */
  record Name(String id, @Nullable String source, @Nullable String type) {}

  /** {@code at} is by {@link System#nanoTime}, since an agent's clock may be wrong. */
  record Heard(long at, @Nullable Point location) {}

  private final Map<Name, Heard> heard = new LinkedHashMap<>();

  public synchronized void heard(Parcel parcel) {
    for (Reading reading : parcel.readings()) {
      note(
          new Name(reading.subject(), parcel.source(), null),
          reading.values().get(Items.LOCATION) instanceof Point point ? point : null);
    }
  }

  /** Notes a sensor that is the subject of no reading, such as a camera. */
  public synchronized void heard(SubjectId sensor, @Nullable Point location) {
    note(new Name(sensor.id(), null, sensor.type()), location);
  }

  synchronized Map<Name, Heard> all() {
    return new LinkedHashMap<>(heard);
  }

  synchronized void forget(Predicate<Name> gone) {
    heard.keySet().removeIf(gone);
  }

  private void note(Name name, @Nullable Point location) {
    Heard last = heard.remove(name);
    heard.put(
        name,
        new Heard(
            System.nanoTime(), location == null && last != null ? last.location() : location));
    if (heard.size() > MOST) {
      heard.remove(heard.keySet().iterator().next());
    }
  }
}
