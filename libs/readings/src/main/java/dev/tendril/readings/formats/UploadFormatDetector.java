package dev.tendril.readings.formats;

import dev.tendril.model.BadInputException;
import dev.tendril.readings.decoding.JsonValueParser;
import dev.tendril.readings.decoding.ReadingValidator;
import dev.tendril.readings.decoding.UploadBodyReader;
import dev.tendril.readings.formats.apps.OwnTracksDecoder;
import dev.tendril.readings.formats.tracks.FlatJsonPointDecoder;
import dev.tendril.readings.formats.tracks.GoogleTimelineDecoder;
import java.io.IOException;
import java.io.StringReader;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.TokenStreamContext;

/** Detects a body's format from its first characters, since six formats use {@code .json}. */
final class UploadFormatDetector {
  private static final Pattern JSON = Pattern.compile("\\s*+(\\{|\\[\\s*+(?!\\p{L}))");
  private static final Pattern COMMENTED_JSON =
      Pattern.compile("(?s)(?>\\s*+(?:(?://|#)\\V*+|/\\*.*?\\*/)){1,200}" + JSON.pattern());
  private static final Pattern ONE_A_LINE = Pattern.compile("\\s*+\\{[^\\r\\n]*}\\h*+\\R\\s*+\\S");

  /** An object on a line that is too long to show whether more lines follow. */
  private static final Pattern OPEN_LINE = Pattern.compile("\\{[^\\r\\n]*+\\s*+");

  private UploadFormatDetector() {}

  static void decode(UploadBodyReader body, ReadingValidator validator) throws IOException {
    body.useXmlEncoding();
    of(body.start()).decoder().decode(body, validator);
  }

  static UploadFormat of(String start) {
    if (start.stripLeading().startsWith("<")) {
      return UploadFormat.GPX;
    }
    if (COMMENTED_JSON.matcher(start).lookingAt()) {
      throw new BadInputException(
          "The body is JSON that starts with a comment. Remove the comment.");
    }
    if (!JSON.matcher(start).lookingAt()) {
      return OwnTracksDecoder.isRec(start) ? UploadFormat.REC : UploadFormat.CSV;
    }
    Set<String> paths = paths(start);
    if (has(paths, "_type", "locations._type", "data._type")) {
      return UploadFormat.OWNTRACKS;
    }
    if (has(paths, "features", "geometry")) {
      return UploadFormat.GEOJSON;
    }
    if (has(paths, "locations.geometry", "locations.properties")) {
      return UploadFormat.OVERLAND;
    }
    if (!paths.contains("values") && paths.stream().anyMatch(FlatJsonPointDecoder::isLatitude)) {
      return UploadFormat.POINTS;
    }
    if (!paths.contains("values")
        && (has(paths, "startTime", "latitudeE7")
            || !Collections.disjoint(paths, GoogleTimelineDecoder.LISTS))) {
      return UploadFormat.GOOGLE;
    }
    boolean longLine =
        start.length() == UploadBodyReader.START && OPEN_LINE.matcher(start).matches();
    return longLine || ONE_A_LINE.matcher(start).lookingAt()
        ? UploadFormat.NDJSON
        : UploadFormat.JSON;
  }

  private static boolean has(Set<String> paths, String... any) {
    return !Collections.disjoint(paths, Set.of(any));
  }

  /** Collects the field paths of the top two object levels, such as a and a.b, ignoring arrays. */
  private static Set<String> paths(String start) {
    Set<String> paths = new HashSet<>();
    try (JsonParser in = JsonValueParser.parser(new StringReader(start))) {
      for (JsonToken token = in.nextToken(); token != null; token = in.nextToken()) {
        if (token == JsonToken.PROPERTY_NAME) {
          TokenStreamContext outer = in.streamReadContext().getParent();
          while (outer.inArray()) {
            outer = outer.getParent();
          }
          paths.add(
              outer.inRoot() ? in.currentName() : outer.currentName() + "." + in.currentName());
          if (!outer.inRoot()) {
            in.nextToken();
            in.skipChildren();
          }
        }
      }
    } catch (JacksonException e) {
      // The sample may end mid-token. The decoder reports real syntax errors later.
    }
    return paths;
  }
}
