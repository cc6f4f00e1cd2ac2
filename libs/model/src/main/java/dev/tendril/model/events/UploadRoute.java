package dev.tendril.model.events;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The routes {@code /v1/sources/{name}/…} that take readings, and how each reports success. */
public enum UploadRoute {
  READINGS,
  OWNTRACKS,
  OSMAND,
  OVERLAND;

  public record UploadReceipt(String receptionId) {}

  public record OverlandResult(String result) {}

  /** Tracking apps get 200, since some take any other status for a failure. */
  public int status() {
    return this == READINGS ? 202 : 200;
  }

  /** The JSON body of the response. OsmAnd has none: Traccar Client would run it as a command. */
  public @Nullable Object receipt(String reception) {
    return switch (this) {
      case READINGS -> new UploadReceipt(reception);
      case OWNTRACKS -> List.of();
      case OSMAND -> null;
      case OVERLAND -> new OverlandResult("ok");
    };
  }
}
