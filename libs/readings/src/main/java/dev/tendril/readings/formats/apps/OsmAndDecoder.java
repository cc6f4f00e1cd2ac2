package dev.tendril.readings.formats.apps;

import static dev.tendril.readings.decoding.JsonValueParser.any;
import static dev.tendril.readings.decoding.JsonValueParser.at;
import static dev.tendril.readings.decoding.JsonValueParser.members;

import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.readings.decoding.BoundedLineReader;
import dev.tendril.readings.decoding.GpsFixBuilder;
import dev.tendril.readings.decoding.GpsFixBuilder.Measure;
import dev.tendril.readings.decoding.ItemValueConverter;
import dev.tendril.readings.decoding.JsonRecordReader;
import dev.tendril.readings.decoding.JsonRecordReader.Layout;
import dev.tendril.readings.decoding.ReadingDecoder;
import dev.tendril.readings.decoding.ReadingValidator;
import dev.tendril.readings.decoding.UploadBodyReader;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the protocol of Traccar Client and OsmAnd: flat fields in the URL, a form or JSON, or the
 * nested JSON of Traccar Client 9.
 */
public final class OsmAndDecoder implements ReadingDecoder {
  /** Fields that must not be stored: settings, secrets, and scans of nearby networks. */
  private static final Set<String> IGNORED =
      Set.of("subject", "key", "notificationtoken", "cell", "wifi", "_");

  private static final Pattern OFFSET_WITHOUT_SIGN =
      Pattern.compile("(:\\d\\d(?:\\.\\d+)?) (\\d\\d:?\\d\\d)$");

  private final Map<String, String> query;

  public OsmAndDecoder(Map<String, String> query) {
    this.query = query;
    // Fail early on a bad speedUnit in the URL, so that the app keeps its unsent points.
    new RemainingFields(query).takeSpeedUnit();
  }

  @Override
  public void decode(UploadBodyReader body, ReadingValidator validator) throws IOException {
    // Detect the format from the content, since GPSLogger sends no content type.
    String start = body.start().strip();
    if (start.isEmpty()) {
      offerFlat(Map.of(), 1, validator);
    } else if (start.startsWith("{") || start.startsWith("[")) {
      JsonRecordReader.read(
          body, Layout.listsIn(), (line, json) -> offerJson(json, line, validator));
    } else if (start.contains("=")) {
      BoundedLineReader.read(
          body, (line, form) -> offerFlat(FormFieldParser.fields(form), line, validator));
    } else {
      throw new BadInputException("The body is neither a form nor JSON.");
    }
  }

  private void offerJson(@Nullable Object json, long line, ReadingValidator validator) {
    Object location = at(json, "location");
    if (location instanceof Map || location instanceof List) {
      Object device = any(json, "device_id", "id");
      for (Object each :
          location instanceof List<?> batch ? batch : Collections.singleton(location)) {
        offerNested(each, device == null ? query.get("id") : device, line, validator);
      }
    } else if (json instanceof Map) {
      offerFlat(members(json), line, validator);
    } else {
      validator.rejectJson(line, "A position must be a JSON object.", null, json);
    }
  }

  /** Decodes Traccar Client 9's JSON, whose speed is in metres a second regardless of speedUnit. */
  private static void offerNested(
      @Nullable Object location, @Nullable Object device, long line, ReadingValidator validator) {
    Object coords = at(location, "coords");
    Object activity = at(location, "activity", "type");
    GpsFixBuilder fix =
        new GpsFixBuilder()
            .at(at(coords, "latitude"), at(coords, "longitude"))
            .with(Measure.ALTITUDE, at(coords, "altitude"))
            .with(Measure.ACCURACY, at(coords, "accuracy"))
            .with(Measure.VERTICAL_ACCURACY, at(coords, "altitude_accuracy"))
            .with(Measure.SPEED, at(coords, "speed"))
            .with(Measure.COURSE, at(coords, "heading"))
            .with(Measure.BATTERY, at(location, "battery", "level"), 100)
            .with(PhoneGpsFixSubmitter.CHARGING, at(location, "battery", "is_charging"))
            .with(PhoneGpsFixSubmitter.ACTIVITY, "unknown".equals(activity) ? null : activity)
            .with("mock", at(location, "mock"))
            .with("alarm", at(location, "alarm"));
    members(at(location, "extras")).forEach(fix::with);
    PhoneGpsFixSubmitter.offer(
        fix, validator, line, device, timeOrNow(at(location, "timestamp"), validator));
  }

  private void offerFlat(Map<String, ?> body, long line, ReadingValidator validator) {
    RemainingFields fields = new RemainingFields(query);
    fields.named.putAll(body);
    Object device = fields.take("id", "deviceid", "device_id");
    Object time = fields.take("timestamp", "time");
    GpsFixBuilder fix = new GpsFixBuilder();
    place(fix, fields);
    // Drop the unfilled URL template variables, since the position is valid without them.
    fields.named.values().removeIf(FormFieldParser::isPlaceholder);
    Object valid = fields.take("valid");
    Object charge = fields.take("charge", "ischarging");
    fix.with(Measure.ALTITUDE, fields.take("altitude", "alt"))
        .with(Measure.ACCURACY, fields.take("accuracy", "acc", "hacc"))
        .with(Measure.VERTICAL_ACCURACY, fields.take("vacc"))
        .with(Measure.SPEED, fields.take("speed"), fields.takeSpeedUnit())
        .with(Measure.SPEED, fields.take("spd"))
        .with(Measure.COURSE, fields.take("bearing", "heading", "course", "dir"))
        .with(Measure.BATTERY, fields.take("batt", "battery"))
        .with(PhoneGpsFixSubmitter.CHARGING, charge == null ? null : isTrue(charge));
    fields.named.forEach(
        (name, value) -> {
          if (!IGNORED.contains(NameRules.fold(name))) {
            fix.with(name, value instanceof String text ? validator.typed(name, text) : value);
          }
        });
    if (fix.values().isEmpty()) {
      // The request is an empty heartbeat, or only registers a push token.
      validator.drop();
      return;
    }
    if (valid != null && !isTrue(valid)) {
      fix.markInvalid();
    }
    PhoneGpsFixSubmitter.offer(fix, validator, line, device, timeOrNow(time, validator));
  }

  /** Sets the location, if any. A heartbeat has none, but may carry a battery level or an alarm. */
  private static void place(GpsFixBuilder fix, RemainingFields fields) {
    Object lat = fields.take("lat", "latitude");
    Object lon = fields.take("lon", "lng", "longitude");
    Object pair = fields.take("location");
    if (lat != null || lon != null) {
      fix.at(lat, lon);
    } else if (pair != null) {
      Object point = ItemValueConverter.position(pair.toString());
      fix.at(Objects.requireNonNullElse(at(point, "lat"), pair), at(point, "lon"));
    }
  }

  private static Object timeOrNow(@Nullable Object time, ReadingValidator validator) {
    if (time instanceof String text) {
      // Restore the plus sign of a zone offset, which URL decoding turns into a space.
      return OFFSET_WITHOUT_SIGN.matcher(text).replaceFirst("$1+$2");
    }
    return time == null ? validator.now() : time;
  }

  /** Whether the value means true. That includes "A", which is NMEA's flag for a valid fix. */
  private static boolean isTrue(Object value) {
    return Set.of("true", "1", "yes", "a").contains(NameRules.fold(value.toString()));
  }

  /** The fields that have not been consumed yet. Names are case-insensitive. */
  private static final class RemainingFields {
    final Map<String, @Nullable Object> named = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    RemainingFields(Map<String, String> query) {
      named.putAll(query);
    }

    /** The size of the unit of speed, in metres a second. */
    double takeSpeedUnit() {
      String name = Objects.toString(take("speedUnit"), "knots");
      return switch (NameRules.fold(name)) {
        case "knots", "kn" -> 1_852 / 3_600.0;
        case "mps", "m/s" -> 1;
        case "kmh", "km/h" -> OwnTracksDecoder.KMH;
        case "mph" -> 0.447_04;
        default ->
            throw new BadInputException(
                "'%s' is not a speedUnit. Use knots, mps, kmh or mph."
                    .formatted(NameRules.excerpt(name)));
      };
    }

    /** Removes all of these fields, and returns the first value that was present. */
    @Nullable Object take(String... names) {
      Object first = null;
      for (String name : names) {
        Object value = named.remove(name);
        first = first == null ? value : first;
      }
      return first;
    }
  }
}
