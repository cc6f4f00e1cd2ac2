package dev.tendril.readings.formats.tracks;

import static dev.tendril.readings.decoding.JsonValueParser.any;
import static dev.tendril.readings.decoding.JsonValueParser.at;
import static dev.tendril.readings.decoding.JsonValueParser.elements;
import static dev.tendril.readings.decoding.JsonValueParser.members;

import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemLimits;
import dev.tendril.model.NameRules;
import dev.tendril.model.Polygon;
import dev.tendril.model.ValueKind;
import dev.tendril.readings.decoding.GpsFixBuilder;
import dev.tendril.readings.decoding.GpsFixBuilder.Measure;
import dev.tendril.readings.decoding.JsonRecordReader;
import dev.tendril.readings.decoding.JsonRecordReader.Layout;
import dev.tendril.readings.decoding.ReadingValidator;
import dev.tendril.readings.decoding.UnusedGeoTimeFieldFinder;
import dev.tendril.readings.decoding.UploadBodyReader;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decodes GeoJSON. Each point or polygon is a reading, as is each vertex of a line with times. */
public final class GeoJsonDecoder implements JsonRecordReader.Listener {
  private static final Layout FEATURES = Layout.listsIn("features");

  private static final String[] TIMES = {"times", "coordTimes", "timestamps", "time"};
  private static final String UNTIMED_LINE =
      "The line needs a time for each point, in coordinateProperties.times or coordTimes.";

  private final ReadingValidator validator;
  private boolean sawFeature;

  private GeoJsonDecoder(ReadingValidator validator) {
    this.validator = validator;
  }

  public static void decode(UploadBodyReader body, ReadingValidator validator) throws IOException {
    JsonRecordReader.read(body, FEATURES, new GeoJsonDecoder(validator));
  }

  @Override
  public void member(long line, String name, @Nullable Object json) {
    if (name.equals("crs") && json != null && !UnusedGeoTimeFieldFinder.isWgs84(json)) {
      Object system = Objects.requireNonNullElse(at(json, "properties", "name"), json);
      String message =
          "The crs %s is not read. Convert the file to degrees of WGS 84 (EPSG:4326)."
              .formatted(NameRules.excerpt(system.toString()));
      throw new BadInputException(message, line, null);
    }
  }

  @Override
  public void record(long line, @Nullable Object feature) {
    member(line, "crs", at(feature, "crs"));
    member(line, "crs", at(feature, "geometry", "crs"));
    if (!members(feature).containsKey("geometry") && !"Feature".equals(at(feature, "type"))) {
      String cause = "GeoJSON readings are features, each with a geometry and properties.";
      if (!sawFeature) {
        throw new BadInputException(cause, line, null);
      }
      validator.rejectJson(line, cause, null, feature);
      return;
    }
    sawFeature = true;
    JsonPointFieldExtractor properties =
        new JsonPointFieldExtractor(at(feature, "properties"), validator);
    boolean exported = isExported(feature);
    Object subject = properties.takeSubject(at(feature, "id"));
    Object geometry = at(feature, "geometry");
    List<?> coordinates = elements(at(geometry, "coordinates"));
    String typeName = String.valueOf(at(geometry, "type"));
    String type = geometry == null ? "point" : NameRules.fold(typeName);
    switch (type) {
      case "point" -> {
        Object time = properties.takeTime();
        GpsFixBuilder fix = point(geometry == null ? null : coordinates, properties);
        validator.warnings().noteQualifiers(fix.values(), time);
        (exported ? fix.asStored() : fix).offer(validator, line, subject, time, null);
      }
      case "polygon", "multipolygon" -> {
        Object time = properties.takeTime();
        zone(Objects.requireNonNull(geometry), properties)
            .offer(validator, line, subject, time, null);
      }
      case "linestring", "multipoint", "multilinestring" -> {
        boolean inParts = type.equals("multilinestring");
        if (!readLine(line, subject, coordinates, properties.rest(), inParts)) {
          validator.rejectJson(line, UNTIMED_LINE, subject, feature);
        }
      }
      default -> {
        String cause =
            "A geometry of type '%s' is not a position. Send points, lines or polygons."
                .formatted(NameRules.excerpt(typeName));
        validator.rejectJson(line, cause, subject, feature);
      }
    }
  }

  /** Recognises Tendril's export: a string id, and properties that start with subject and time. */
  private static boolean isExported(@Nullable Object feature) {
    return at(feature, "id") instanceof String
        && members(at(feature, "properties")).keySet().stream()
            .limit(2)
            .toList()
            .equals(List.of("subject", "time"));
  }

  private static GpsFixBuilder point(
      @Nullable List<?> position, JsonPointFieldExtractor properties) {
    if (position == null) {
      return properties.addTo(new GpsFixBuilder());
    }
    GpsFixBuilder fix = properties.addTo(placed(position));
    return properties.rest().keySet().stream().anyMatch(Measure.ALTITUDE.item::equalsIgnoreCase)
        ? fix
        : fix.with(Measure.ALTITUDE, element(position, 2));
  }

  /** Builds a polygon's reading, validating the shape even if the type declares no polygon. */
  private GpsFixBuilder zone(Object geometry, JsonPointFieldExtractor properties) {
    String item = validator.polygonItem();
    GpsFixBuilder fix = new GpsFixBuilder().with(item, geometry);
    // Maps often have a size called "area"; rename it (areaValue) if it clashes with the polygon.
    properties.addTo(fix.with(item + "Value", properties.take(item)));
    try {
      if (validator.declared(item) != ValueKind.POLYGON) {
        Polygon unused = Polygon.of(geometry);
      }
      return fix;
    } catch (BadInputException e) {
      return fix.markRejected(e.getMessage());
    }
  }

  /** Emits a reading for each vertex. Returns false, emitting none, unless each has a time. */
  private boolean readLine(
      long line,
      @Nullable Object subject,
      List<?> coordinates,
      Map<String, Object> properties,
      boolean inParts) {
    Map<String, Object> series =
        new LinkedHashMap<>(members(properties.get("coordinateProperties")));
    for (String name : List.of("times", "coordTimes", "timestamps", "time", "heartRates")) {
      if (properties.get(name) instanceof List<?> values) {
        series.putIfAbsent(name, values);
      }
    }
    Object times = any(series, TIMES);
    series.keySet().removeAll(List.of(TIMES));
    List<?> parts = inParts ? coordinates : List.of(coordinates);
    for (int part = 0; part < parts.size(); part++) {
      // Times can be matched to vertices only if their counts are equal.
      if (elements(parts.get(part)).size() != inPart(times, part, inParts).size()
          || ItemLimits.tooMany(series.keySet())) {
        return false;
      }
    }
    for (int part = 0; part < parts.size(); part++) {
      List<?> positions = elements(parts.get(part));
      for (int i = 0; i < positions.size(); i++) {
        List<?> position = elements(positions.get(i));
        GpsFixBuilder fix = placed(position).with(Measure.ALTITUDE, element(position, 2));
        for (Map.Entry<String, Object> each : series.entrySet()) {
          List<?> values = inPart(each.getValue(), part, inParts);
          if (values.size() != positions.size()) {
            validator.warnings().add("A list that is not as long as its line was not read.");
          } else if (values.get(i) != null) {
            TrackPointFieldMapper.add(fix, each.getKey(), values.get(i));
          }
        }
        fix.offer(validator, line, subject, inPart(times, part, inParts).get(i), null);
      }
    }
    return true;
  }

  private static GpsFixBuilder placed(List<?> position) {
    return new GpsFixBuilder().at(element(position, 1), element(position, 0));
  }

  private static List<?> inPart(@Nullable Object series, int part, boolean inParts) {
    return elements(inParts ? element(elements(series), part) : series);
  }

  private static @Nullable Object element(List<?> list, int index) {
    return index < list.size() ? list.get(index) : null;
  }
}
