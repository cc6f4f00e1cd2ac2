package dev.tendril.results;

import dev.tendril.dpl.eval.DplValueConverter;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.model.GeoJsonGeometry;
import dev.tendril.web.GeoJsonFeatureWriter;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes a feature for each row. Its geometry is the first column of points or, if there is no such
 * column, the row's first polygon. The other columns are its properties.
 */
final class GeoJsonResultWriter implements ResultRowWriter {
  private final GeoJsonFeatureWriter features;
  private final List<ResultColumn> columns;
  private final int points;

  GeoJsonResultWriter(OutputStream out, List<ResultColumn> columns) {
    features = new GeoJsonFeatureWriter(out);
    this.columns = columns;
    points = columns.stream().map(ResultColumn::type).toList().indexOf(DplType.POINT);
  }

  @Override
  public void write(List<? extends @Nullable Object> row) {
    GeoJsonGeometry geometry = null;
    Map<String, @Nullable Object> properties = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      Object value = row.get(i);
      if (geometry == null && value != null && (points < 0 || i == points)) {
        geometry = GeoJsonGeometry.of(value);
        if (geometry != null) {
          continue;
        }
      }
      if (i != points) {
        properties.put(columns.get(i).name(), DplValueConverter.json(value));
      }
    }
    features.write(null, geometry, properties);
  }

  @Override
  public void finish() {
    features.finish();
  }
}
