package dev.tendril.readings.formats.tracks;

import static dev.tendril.readings.decoding.JsonValues.any;
import static dev.tendril.readings.decoding.JsonValues.at;
import static dev.tendril.readings.decoding.JsonValues.elements;

import dev.tendril.model.Invalid;
import dev.tendril.readings.decoding.Body;
import dev.tendril.readings.decoding.Fix;
import dev.tendril.readings.decoding.Fix.Measure;
import dev.tendril.readings.decoding.Intake;
import dev.tendril.readings.decoding.JsonRecords;
import dev.tendril.readings.decoding.JsonRecords.Shape;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Google's location history: {@code Records.json} and the monthly files of Takeout, and the
 * Timeline that Android phones and iPhones export. Each record shows by its members which it is.
 */
public final class Google {
  /** The lists of a file, by which it is also recognised. */
  public static final Set<String> LISTS =
      Set.of("locations", "semanticSegments", "rawSignals", "timelineObjects", "timelineEdits");

  /** Most of the bulk of an export. */
  private static final Set<String> UNREAD =
      Set.of(
          "activeWifiScan",
          "locationMetadata",
          "inferredLocation",
          "otherCandidateLocations",
          "userLocationProfile",
          "wifiScan");

  private static final Shape RECORDS = new Shape(LISTS, UNREAD, Body.LONGEST_READING, true);

  private final Intake intake;
  private long line;

  private Google(Intake intake) {
    this.intake = intake;
  }

  public static void decode(Body body, Intake intake) throws IOException {
    intake.requireSubject();
    String start = body.start();
    if (!start.matches("\\s*\\[\\s*]\\s*")
        && !start.contains("\"startTime\"")
        && !start.contains("\"latitudeE7\"")
        && LISTS.stream().noneMatch(list -> start.contains('"' + list + '"'))) {
      throw new Invalid(
          "The body is not Google's location history. Send Records.json, a month of Semantic"
              + " Location History, or the Timeline that a phone exports.");
    }
    JsonRecords.read(body, RECORDS, new Google(intake)::read);
  }

  private void read(long line, @Nullable Object record) {
    this.line = line;
    long before = intake.count();
    if (!(record instanceof Map)) {
      intake.rejectJson(line, "A record must be a JSON object.", null, record);
    } else if (isFix(record)) {
      readFix(record, record);
    } else {
      readSignal(any(record, "position"));
      readSignal(at(record, "rawSignal", "signal", "position"));
      readSegment(record);
      readOldSegment(at(record, "placeVisit"), at(record, "activitySegment"));
    }
    if (intake.count() == before) {
      // A scan of networks, a guess at an activity, a memory of a trip.
      intake.drop();
    }
  }

  /** A record of Records.json may be no more than a guess at an activity, with its time. */
  private static boolean isFix(Object record) {
    return any(record, "latitudeE7", "longitudeE7") != null
        || (time(record, "timestamp") != null && at(record, "activity") == null);
  }

  private void readFix(Object record, @Nullable Object place) {
    Fix fix =
        GooglePlaces.fix(place)
            .with(Measure.ALTITUDE, any(record, "altitude", "altitudeMeters"))
            .with(Measure.ACCURACY, any(record, "accuracy", "accuracyMeters"))
            .with(Measure.ACCURACY, at(record, "accuracyMm"), 0.001)
            .with(Measure.VERTICAL_ACCURACY, at(record, "verticalAccuracy"))
            .with(Measure.SPEED, any(record, "velocity", "speedMetersPerSecond"))
            .with(Measure.COURSE, at(record, "heading"))
            .with("charging", at(record, "batteryCharging"))
            .with("deviceTag", at(record, "deviceTag"));
    fix.offer(intake, line, null, time(record, "timestamp"), null);
  }

  private void readSignal(@Nullable Object position) {
    if (position != null) {
      readFix(position, any(position, "LatLng", "latLng", "point"));
    }
  }

  private void readSegment(Object segment) {
    Object start = at(segment, "startTime");
    offer(at(segment, "visit", "topCandidate", "placeLocation"), start);
    offer(at(segment, "activity", "start"), start);
    for (Object point : elements(at(segment, "timelinePath"))) {
      Object time = at(point, "time");
      GooglePlaces.fix(at(point, "point"))
          .offer(intake, line, null, time == null ? after(start, point) : time, null);
    }
    offer(at(segment, "activity", "end"), at(segment, "endTime"));
  }

  private void readOldSegment(@Nullable Object visit, @Nullable Object journey) {
    Object place = at(visit, "location", "latitudeE7") == null ? visit : at(visit, "location");
    offerOld(place, time(at(visit, "duration"), "startTimestamp"));
    offerOld(at(journey, "startLocation"), time(at(journey, "duration"), "startTimestamp"));
    for (Object point : elements(at(journey, "simplifiedRawPath", "points"))) {
      if (point != null) {
        readFix(point, point);
      }
    }
    offerOld(at(journey, "endLocation"), time(at(journey, "duration"), "endTimestamp"));
  }

  /** Where Google did not know the place, it left an object with no coordinates. */
  private void offerOld(@Nullable Object place, @Nullable Object time) {
    offer(any(place, "latitudeE7", "centerLatE7") == null ? null : place, time);
  }

  private void offer(@Nullable Object place, @Nullable Object time) {
    if (place != null) {
      GooglePlaces.fix(place).offer(intake, line, null, time, null);
    }
  }

  /** The time of a point on an iPhone's path, which counts minutes from the start. */
  private @Nullable Object after(@Nullable Object start, @Nullable Object point) {
    Number minutes = Fix.number(at(point, "durationMinutesOffsetFromStartTime"));
    if (start == null || minutes == null || !(Math.abs(minutes.doubleValue()) < 1e9)) {
      return null;
    }
    try {
      return intake.times().read(start).plusSeconds(Math.round(minutes.doubleValue() * 60));
    } catch (Invalid e) {
      // The intake meets the same fault, and tells it.
      return start;
    }
  }

  private static @Nullable Object time(@Nullable Object json, String name) {
    Object time = at(json, name);
    return time == null ? at(json, name + "Ms") : time;
  }
}
