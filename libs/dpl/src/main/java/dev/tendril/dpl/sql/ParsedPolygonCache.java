package dev.tendril.dpl.sql;

import dev.tendril.model.Polygon;
import dev.tendril.model.StoredPolygonReader;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The stored polygons that a statement has parsed, since a join tests each against many points. */
final class ParsedPolygonCache {
  private static final long MOST_CHARACTERS = 8_000_000;

  private final Map<String, Optional<Polygon>> parsed = new ConcurrentHashMap<>();
  private final AtomicLong characters = new AtomicLong();

  /** Null if the text is no polygon. */
  @Nullable Polygon parse(String text) {
    Optional<Polygon> polygon = parsed.get(text);
    if (polygon == null) {
      if (characters.addAndGet(text.length()) > MOST_CHARACTERS) {
        characters.set(text.length());
        parsed.clear();
      }
      polygon = Optional.ofNullable(StoredPolygonReader.read(text));
      parsed.put(text, polygon);
    }
    return polygon.orElse(null);
  }
}
