package dev.tendril.readings.formats.tracks;

import dev.tendril.readings.decoding.CoordinateAxis;
import dev.tendril.readings.decoding.GpsFixBuilder;
import dev.tendril.readings.decoding.JsonRecordReader;
import dev.tendril.readings.decoding.JsonRecordReader.Layout;
import dev.tendril.readings.decoding.JsonValueParser;
import dev.tendril.readings.decoding.ReadingValidator;
import dev.tendril.readings.decoding.UploadBodyReader;
import java.io.IOException;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decodes flat JSON objects that have latitude, longitude and time as top-level fields. */
public final class FlatJsonPointDecoder {
  private static final String[] LISTS = {
    "locations", "points", "positions", "records", "items", "data"
  };
  private static final Pattern LATITUDE =
      Pattern.compile("(?:(?:%s)\\.)?(?i:lat|latitude)".formatted(String.join("|", LISTS)));

  private FlatJsonPointDecoder() {}

  public static void decode(UploadBodyReader body, ReadingValidator validator) throws IOException {
    JsonRecordReader.read(
        body, Layout.listsIn(LISTS), (line, record) -> offer(record, line, validator));
  }

  /** Whether a field path, such as {@code points.lat}, is a latitude of this format. */
  public static boolean isLatitude(String path) {
    return LATITUDE.matcher(path).matches();
  }

  static boolean isOne(@Nullable Object record) {
    return JsonValueParser.members(record).keySet().stream()
        .anyMatch(FlatJsonPointDecoder::isLatitude);
  }

  static void offer(@Nullable Object record, long line, ReadingValidator validator) {
    JsonPointFieldExtractor properties = new JsonPointFieldExtractor(record, validator);
    Object subject = properties.takeSubject(null);
    Object time = properties.takeTime();
    Object lat = properties.take("lat", "latitude");
    Object lon = properties.take("lon", "lng", "long", "longitude");
    if (lat == null && lon == null && time == null) {
      validator.rejectJson(
          line, "A point must be an object with lat, lon and time.", subject, record);
      return;
    }
    Map<String, String> sides = properties.texts();
    GpsFixBuilder fix = new GpsFixBuilder();
    if (lat != null || lon != null) {
      fix.at(
          properties.signed(lat, CoordinateAxis.LAT, sides),
          properties.signed(lon, CoordinateAxis.LON, sides));
    }
    validator.warnings().noteQualifiers(properties.addTo(fix).values(), time);
    fix.offer(validator, line, subject, time, null);
  }
}
