package dev.tendril.web;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.model.GeoJsonGeometry;
import dev.tendril.model.JsonMappers;
import java.io.OutputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** Streams a GeoJSON FeatureCollection, a feature to a line. */
public final class GeoJsonFeatureWriter {
  private record Feature(
      String type,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String id,
      @Nullable GeoJsonGeometry geometry,
      Map<String, ? extends @Nullable Object> properties) {}

  private final JsonGenerator json;

  public GeoJsonFeatureWriter(OutputStream out) {
    json = JsonMappers.TEXT.createGenerator(out);
    json.writeStartObject()
        .writeStringProperty("type", "FeatureCollection")
        .writeArrayPropertyStart("features");
  }

  /** A feature with no place has a null geometry, as RFC 7946 allows. */
  public void write(
      @Nullable String id,
      @Nullable GeoJsonGeometry geometry,
      Map<String, ? extends @Nullable Object> properties) {
    Feature feature = new Feature("Feature", id, geometry, properties);
    json.writeRaw('\n').writeRawValue(JsonMappers.TEXT.writeValueAsString(feature));
  }

  /** Closes the stream too. Skip it after a failure, or partial output looks complete. */
  public void finish() {
    json.writeEndArray().writeEndObject().close();
  }
}
