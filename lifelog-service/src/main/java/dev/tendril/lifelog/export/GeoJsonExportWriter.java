package dev.tendril.lifelog.export;

import dev.tendril.lifelog.subjects.StoredReading;
import dev.tendril.model.ExportColumnNames;
import dev.tendril.model.GeoJsonGeometry;
import dev.tendril.model.ItemValues;
import dev.tendril.model.Point;
import dev.tendril.web.GeoJsonFeatureWriter;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.Map;

/** Writes a feature for each reading. Its location is the geometry. */
final class GeoJsonExportWriter implements ExportWriter {
  private final GeoJsonFeatureWriter features;

  GeoJsonExportWriter(OutputStream out) {
    features = new GeoJsonFeatureWriter(out);
  }

  @Override
  public void write(String subject, StoredReading reading) {
    Map<String, Object> properties = new LinkedHashMap<>();
    properties.put("subject", subject);
    properties.put("time", reading.time());
    GeoJsonGeometry geometry = null;
    for (Map.Entry<String, Object> item : reading.values().map().entrySet()) {
      if (item.getKey().equalsIgnoreCase(ItemValues.LOCATION)
          && item.getValue() instanceof Point point) {
        geometry = GeoJsonGeometry.of(point);
      } else {
        properties.put(ExportColumnNames.of(item.getKey()), item.getValue());
      }
    }
    features.write(reading.id(), geometry, properties);
  }

  @Override
  public void finish() {
    features.finish();
  }
}
