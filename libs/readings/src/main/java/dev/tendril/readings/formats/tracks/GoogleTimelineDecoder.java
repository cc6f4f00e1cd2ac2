package dev.tendril.readings.formats.tracks;

import static dev.tendril.readings.decoding.JsonValueParser.any;
import static dev.tendril.readings.decoding.JsonValueParser.at;
import static dev.tendril.readings.decoding.JsonValueParser.elements;
import static dev.tendril.readings.decoding.JsonValueParser.members;

import dev.tendril.model.BadInputException;
import dev.tendril.readings.decoding.GpsFixBuilder;
import dev.tendril.readings.decoding.GpsFixBuilder.Measure;
import dev.tendril.readings.decoding.JsonRecordReader;
import dev.tendril.readings.decoding.JsonRecordReader.Layout;
import dev.tendril.readings.decoding.ReadingValidator;
import dev.tendril.readings.decoding.UploadBodyReader;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Decodes Google's location history: Takeout's {@code Records.json} and monthly files, and the
 * Timeline exports of Android and iPhone. Each record's fields determine how it is read.
 */
public final class GoogleTimelineDecoder {
  /** The fields that hold arrays of records. They also identify the format. */
  public static final Set<String> LISTS =
      Set.of("locations", "semanticSegments", "rawSignals", "timelineObjects", "timelineEdits");

  /** Unused fields, skipped while parsing because they make up most of an export. */
  private static final Set<String> IGNORED =
      Set.of(
          "activeWifiScan",
          "locationMetadata",
          "inferredLocation",
          "otherCandidateLocations",
          "userLocationProfile",
          "wifiScan");

  /** Record types that describe places or movement, but hold no timed position. */
  private static final Set<String> SUMMARIES =
      Set.of("timelineMemory", "placeAggregates", "activityRecord");

  /** Record types that are dropped, not rejected, if they have no coordinates. */
  private static final Set<String> MAY_BE_EMPTY =
      Set.of("activity", "visit", "timelinePath", "placeVisit", "activitySegment", "rawSignal");

  private static final Pattern COORDINATES = Pattern.compile("E7=|geo:|°");

  private static final Layout RECORDS = new Layout(LISTS, IGNORED, true);

  /** The position at which an activity ends. */
  private record ActivityEnd(long line, Object place, @Nullable Object time) {}

  private final ReadingValidator validator;
  private final GoogleVisitAndActivityItems notes;
  private long line;

  /**
   * An activity often ends where and when the next segment starts. The two are then one reading, of
   * which the first copy is stored. So the end waits for that start, which has the notes.
   */
  private @Nullable ActivityEnd waiting;

  private GoogleTimelineDecoder(ReadingValidator validator) {
    this.validator = validator;
    notes = new GoogleVisitAndActivityItems(validator);
  }

  public static void decode(UploadBodyReader body, ReadingValidator validator) throws IOException {
    validator.requireSubject();
    String start = body.start();
    if (!start.matches("\\s*\\[\\s*]\\s*")
        && !start.contains("\"startTime\"")
        && !start.contains("\"latitudeE7\"")
        && LISTS.stream().noneMatch(list -> start.contains('"' + list + '"'))) {
      throw new BadInputException(
          "The body is not Google's location history. Send Records.json, a month of Semantic"
              + " Location History, or the Timeline that a phone exports.");
    }
    GoogleTimelineDecoder decoder = new GoogleTimelineDecoder(validator);
    JsonRecordReader.read(body, RECORDS, decoder::read);
    decoder.offerWaiting();
  }

  private void read(long line, @Nullable Object record) {
    this.line = line;
    long before = found();
    if (!(record instanceof Map)) {
      validator.rejectJson(line, "A record must be a JSON object.", null, record);
    } else if (FlatJsonPointDecoder.isOne(record)) {
      FlatJsonPointDecoder.offer(record, line, validator);
    } else if (isFix(record)) {
      readFix(record, record);
    } else {
      readSignal(any(record, "position"));
      readSignal(at(record, "rawSignal", "signal", "position"));
      readSegment(record);
      readVisit(at(record, "placeVisit"));
      readJourney(at(record, "activitySegment"));
    }
    if (found() > before) {
      return;
    }
    if (isNoReading(members(record))) {
      validator.drop();
    } else {
      String cause = "The record is of no kind that is known in Google's history.";
      validator.rejectJson(line, cause, null, record);
    }
  }

  /** Whether to drop the record silently. A Wi-Fi scan is empty here, as its field was skipped. */
  private static boolean isNoReading(Map<String, Object> record) {
    return record.isEmpty()
        || !Collections.disjoint(record.keySet(), SUMMARIES)
        || (!Collections.disjoint(record.keySet(), MAY_BE_EMPTY)
            && !COORDINATES.matcher(record.toString()).find());
  }

  /** Whether the record is a position. Some in Records.json have only a time and an activity. */
  private static boolean isFix(Object record) {
    return any(record, "latitudeE7", "longitudeE7") != null
        || (time(record, "timestamp") != null && at(record, "activity") == null);
  }

  private void readFix(Object record, @Nullable Object place) {
    GpsFixBuilder fix =
        position(place)
            .with(Measure.ALTITUDE, any(record, "altitude", "altitudeMeters"))
            .with(Measure.ACCURACY, any(record, "accuracy", "accuracyMeters"))
            .with(Measure.ACCURACY, at(record, "accuracyMm"), 0.001)
            .with(Measure.VERTICAL_ACCURACY, at(record, "verticalAccuracy"))
            .with(Measure.SPEED, any(record, "velocity", "speedMetersPerSecond"))
            .with(Measure.COURSE, at(record, "heading"))
            .with("charging", at(record, "batteryCharging"))
            .with("deviceTag", at(record, "deviceTag"));
    fix.offer(validator, line, null, time(record, "timestamp"), null);
  }

  private void readSignal(@Nullable Object position) {
    if (position != null) {
      readFix(position, any(position, "LatLng", "latLng", "point"));
    }
  }

  private void readSegment(Object segment) {
    Object start = at(segment, "startTime");
    Object end = at(segment, "endTime");
    Object place = at(segment, "visit", "topCandidate");
    Object mode = at(segment, "activity", "topCandidate", "type");
    offerStart(at(place, "placeLocation"), start, notes.ofVisit(place, end));
    offerStart(at(segment, "activity", "start"), start, notes.ofActivity(mode, end));
    for (Object point : elements(at(segment, "timelinePath"))) {
      Object time = at(point, "time");
      position(at(point, "point"))
          .offer(validator, line, null, time == null ? after(start, point) : time, null);
    }
    offerEnd(at(segment, "activity", "end"), end);
  }

  private void readVisit(@Nullable Object visit) {
    Object place = at(visit, "location", "latitudeE7") == null ? visit : at(visit, "location");
    Object duration = at(visit, "duration");
    offerStart(
        located(place),
        time(duration, "startTimestamp"),
        notes.ofVisit(at(visit, "location"), time(duration, "endTimestamp")));
    readRawPath(visit);
    elements(at(visit, "childVisits")).forEach(this::readVisit);
  }

  private void readJourney(@Nullable Object journey) {
    long before = found();
    Object start = time(at(journey, "duration"), "startTimestamp");
    Object end = time(at(journey, "duration"), "endTimestamp");
    Map<String, Object> about = notes.ofActivity(at(journey, "activityType"), end);
    offerStart(located(at(journey, "startLocation")), start, about);
    readRawPath(journey);
    offerEnd(located(at(journey, "endLocation")), end);
    List<?> waypoints = elements(at(journey, "waypointPath", "waypoints"));
    List<?> route =
        waypoints.isEmpty() ? elements(at(journey, "transitPath", "transitStops")) : waypoints;
    if (found() > before) {
      // Drop the waypoints: they are Google's untimed guess at the route between real positions.
      route.forEach(point -> validator.drop());
    } else {
      readRoute(route, start, end, about);
    }
    Object parking = at(journey, "parkingEvent");
    offer(located(at(parking, "location")), time(parking, "timestamp"));
  }

  private void readRawPath(@Nullable Object segment) {
    for (Object point : elements(at(segment, "simplifiedRawPath", "points"))) {
      if (point != null) {
        readFix(point, point);
      }
    }
  }

  private void readRoute(
      List<?> route, @Nullable Object start, @Nullable Object end, Map<String, Object> about) {
    int last = route.size() - 1;
    for (int i = 0; i <= last; i++) {
      if (i == 0) {
        offerStart(route.get(i), start, about);
      } else if (i == last) {
        offerEnd(route.get(i), end);
      } else {
        offer(route.get(i), between(start, end, i, last));
      }
    }
  }

  private @Nullable Object between(
      @Nullable Object start, @Nullable Object end, int step, int steps) {
    if (start == null || end == null || !validator.isUsable(start) || !validator.isUsable(end)) {
      return null;
    }
    validator.warnings().add("Some journeys have only waypoints, whose times were spread evenly.");
    Instant first = validator.times().read(start);
    Duration whole = Duration.between(first, validator.times().read(end));
    return first.plus(whole.multipliedBy(step).dividedBy(steps));
  }

  /** A place from Takeout's monthly files; null if it has no coordinates. */
  private static @Nullable Object located(@Nullable Object place) {
    return any(place, "latitudeE7", "centerLatE7") == null ? null : place;
  }

  /** How many readings the file has given so far. */
  private long found() {
    return validator.count() + (waiting == null ? 0 : 1);
  }

  private void offerStart(
      @Nullable Object place, @Nullable Object time, Map<String, Object> about) {
    if (place == null) {
      return;
    }
    if (waiting != null && !Objects.equals(waiting.time(), time)) {
      offerWaiting();
    }
    position(place).withNotes(about).offer(validator, line, null, time, null);
    offerWaiting();
  }

  private void offerEnd(@Nullable Object place, @Nullable Object time) {
    if (place != null) {
      offerWaiting();
      waiting = new ActivityEnd(line, place, time);
    }
  }

  private void offerWaiting() {
    ActivityEnd end = waiting;
    waiting = null;
    if (end != null) {
      position(end.place()).offer(validator, end.line(), null, end.time(), null);
    }
  }

  private void offer(@Nullable Object place, @Nullable Object time) {
    if (place != null) {
      position(place).offer(validator, line, null, time, null);
    }
  }

  /** The time of a point on an iPhone's path, given as minutes after the segment's start. */
  private @Nullable Object after(@Nullable Object start, @Nullable Object point) {
    Number minutes = GpsFixBuilder.number(at(point, "durationMinutesOffsetFromStartTime"));
    if (start == null || minutes == null || !(Math.abs(minutes.doubleValue()) < 1e9)) {
      return null;
    }
    try {
      return validator.times().read(start).plusSeconds(Math.round(minutes.doubleValue() * 60));
    } catch (BadInputException e) {
      // Pass the value on: the validator hits the same error and reports it.
      return start;
    }
  }

  /** Reads text such as {@code geo:48.85,2.35} or {@code 48.85°, 2.35°}, or E7 integer fields. */
  private static GpsFixBuilder position(@Nullable Object place) {
    Object inner = any(place, "latLng", "LatLng");
    if ((inner == null ? place : inner) instanceof String text) {
      String[] parts = text.replace("geo:", "").replace("°", "").split(",", -1);
      if (parts.length != 2 && parts.length != 3) {
        return new GpsFixBuilder().at(text, text);
      }
      String altitude = parts.length == 3 ? parts[2] : null;
      return new GpsFixBuilder().at(parts[0], parts[1]).with(Measure.ALTITUDE, altitude);
    }
    Object lat = degrees(any(place, "latitudeE7", "latE7", "centerLatE7"));
    return new GpsFixBuilder().at(lat, degrees(any(place, "longitudeE7", "lngE7", "centerLngE7")));
  }

  /** Converts degrees times 10^7. Some exports write negatives as unsigned 32-bit integers. */
  private static @Nullable Object degrees(@Nullable Object e7) {
    Number number = GpsFixBuilder.number(e7);
    if (number == null) {
      return e7;
    }
    double value = number.doubleValue();
    return (value > Integer.MAX_VALUE ? value - 0x1p32 : value) / 1e7;
  }

  private static @Nullable Object time(@Nullable Object json, String name) {
    Object time = at(json, name);
    return time == null ? at(json, name + "Ms") : time;
  }
}
