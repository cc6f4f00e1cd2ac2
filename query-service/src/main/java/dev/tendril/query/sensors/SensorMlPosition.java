package dev.tendril.query.sensors;

import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.model.Point;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A sensor's position, parsed from SensorML. A mobile sensor reports it in readings instead. */
record SensorMlPosition(@Nullable Point fixed, boolean mobile) {
  /** WGS 84 and ETRS89, in 2D or 3D. Both put latitude first, and they differ by under a metre. */
  private static final Pattern LAT_FIRST = Pattern.compile("(?i)|.*epsg.*\\D(4326|4979|4258|4937)");

  private static final Pattern LON_FIRST = Pattern.compile("(?i).*crs:?84h?");
  private static final Set<String> LATITUDE = Set.of("lat", "latitude", "northing", "y");
  private static final Set<String> LONGITUDE =
      Set.of("lon", "long", "lng", "longitude", "easting", "x");

  /** Returns the first position given in degrees. Adds a note if no given position is usable. */
  static SensorMlPosition of(XmlElementWrapper process, Consumer<String> notes) {
    List<XmlElementWrapper> positions = process.at("position").toList();
    for (XmlElementWrapper position : positions) {
      for (XmlElementWrapper place : target(position, process).all().toList()) {
        if (place.name().equals("Point") && inDegrees(place.attribute("srsName"))) {
          return new SensorMlPosition(point(place), false);
        }
        if (place.name().equals("Vector") && isGeographic(place)) {
          return vector(place);
        }
      }
    }
    if (!positions.isEmpty()) {
      notes.accept(
          "Its position is left out: it is no point or vector in degrees (EPSG 4326 or CRS84) within this document.");
    }
    return new SensorMlPosition(null, false);
  }

  static boolean isGeographic(XmlElementWrapper vector) {
    String frame = vector.attribute("referenceFrame");
    // Without a reference frame, x and y need not be geographic coordinates.
    Set<String> vague = frame.isEmpty() ? Set.of("x", "y", "easting", "northing") : Set.of();
    return inDegrees(frame)
        && axis(vector, LATITUDE, vague) != null
        && axis(vector, LONGITUDE, vague) != null;
  }

  private static boolean inDegrees(String system) {
    return LAT_FIRST.matcher(system).matches() || LON_FIRST.matcher(system).matches();
  }

  /** Resolves a link for the first position only, since each link scans the whole document. */
  private static XmlElementWrapper target(XmlElementWrapper position, XmlElementWrapper process) {
    String link = position.link();
    if (!link.startsWith("#")
        || !position.equals(process.at("position").findFirst().orElse(null))) {
      return position;
    }
    String id = link.substring(1);
    return process.all().filter(node -> node.id().equals(id)).findFirst().orElse(position);
  }

  private static Point point(XmlElementWrapper point) {
    String text =
        Objects.requireNonNullElse(
            point.text("pos"), Objects.requireNonNullElse(point.text("coordinates"), ""));
    String[] numbers = text.split(" ?, ?| ", -1);
    // Refuse decimal commas, which would be mistaken for separators.
    if (numbers.length < 2
        || numbers.length > 3
        || (text.matches(".*\\d,\\d.*") && text.matches(".*\\d \\S*\\d.*"))) {
      throw new BadInputException(
          "The position '%s' is not a latitude and a longitude, such as 47.8 88.56."
              .formatted(NameRules.excerpt(text)));
    }
    int lat = LON_FIRST.matcher(point.attribute("srsName")).matches() ? 1 : 0;
    return new Point(number(numbers[lat]), number(numbers[1 - lat]));
  }

  private static SensorMlPosition vector(XmlElementWrapper vector) {
    Double lat = degrees(axis(vector, LATITUDE, Set.of()));
    Double lon = degrees(axis(vector, LONGITUDE, Set.of()));
    return lat == null || lon == null
        ? new SensorMlPosition(null, true)
        : new SensorMlPosition(new Point(lat, lon), false);
  }

  /** Finds an axis by coordinate name before axisID, since some files call the first axis x. */
  private static @Nullable XmlElementWrapper axis(
      XmlElementWrapper vector, Set<String> names, Set<String> vague) {
    Predicate<String> fits =
        name -> names.contains(NameRules.fold(name)) && !vague.contains(NameRules.fold(name));
    var byName = vector.at("coordinate").filter(each -> fits.test(each.attribute("name")));
    var byAxisId =
        vector.at("coordinate", "Quantity").filter(each -> fits.test(each.attribute("axisID")));
    return Stream.concat(byName.flatMap(XmlElementWrapper::children), byAxisId)
        .findFirst()
        .orElse(null);
  }

  private static @Nullable Double degrees(@Nullable XmlElementWrapper quantity) {
    String value = quantity == null ? null : quantity.text("value");
    if (quantity == null || value == null) {
      return null;
    }
    double angle = number(value);
    return "rad".equals(SensorMlParser.unit(quantity)) ? Math.toDegrees(angle) : angle;
  }

  private static double number(String text) {
    try {
      return Double.parseDouble(text);
    } catch (NumberFormatException e) {
      throw new BadInputException(
          "'%s' in the position is not a number. Write degrees as 47.8."
              .formatted(NameRules.excerpt(text)));
    }
  }
}
