package dev.tendril.query.sensors;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.model.Kind;
import dev.tendril.model.Point;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Tendril reads from a sensor's SensorML.
 *
 * @param identifier the document's own, such as a URN
 * @param mobile its position is one of its outputs
 * @param notes what the document says that could not be used
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record Description(
    String id,
    @Nullable String identifier,
    @Nullable String name,
    @Nullable String description,
    @Nullable String type,
    List<SensorOutput> outputs,
    @Nullable Point location,
    boolean mobile,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable List<String> notes) {

  /**
   * One value that it gives.
   *
   * @param output the SensorML output that holds it, which may be a record of several
   */
  record SensorOutput(
      String name,
      @Nullable String unit,
      @Schema(type = "string") Kind kind,
      String output,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String definition) {}
}
