package dev.tendril.readings.formats.apps;

import static dev.tendril.readings.decoding.JsonValueParser.at;

import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.readings.decoding.BoundedLineReader;
import dev.tendril.readings.decoding.GpsFixBuilder;
import dev.tendril.readings.decoding.GpsFixBuilder.Measure;
import dev.tendril.readings.decoding.JsonRecordReader;
import dev.tendril.readings.decoding.JsonRecordReader.Layout;
import dev.tendril.readings.decoding.JsonValueParser;
import dev.tendril.readings.decoding.ReadingValidator;
import dev.tendril.readings.decoding.UploadBodyReader;
import java.io.IOException;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Decodes OwnTracks messages, as the app posts them or its Recorder stores and exports them. */
public final class OwnTracksDecoder {
  /** One kilometre an hour, in metres a second. */
  static final double KMH = 1 / 3.6;

  /** The start of a line in a .rec file: the time of receipt, the sub-topic, then JSON. */
  private static final Pattern REC_LINE =
      Pattern.compile("(?m)^\\d{4}-\\d\\d-\\d\\dT\\S++\\h++[^\\s{,;]++\\h++\\{");

  /** Message types that are not positions, although some have coordinates. */
  private static final Pattern EVENTS =
      Pattern.compile(
          "transition|waypoints?|card|cmd|configuration|dump|lwt|status|beacon|request|steps|msg|info");

  /** Skips photos and waypoint lists, which could exceed the size limit of a reading. */
  private static final Layout MESSAGES =
      new Layout(Set.of("locations", "data"), Set.of("image", "face", "waypoints"), true);

  private OwnTracksDecoder() {}

  public static void decode(UploadBodyReader body, ReadingValidator validator) throws IOException {
    decode(body, validator, null);
  }

  /** {@code user} is the user name from the request's header or URL, if any. */
  public static void decode(
      UploadBodyReader body, ReadingValidator validator, @Nullable String user) throws IOException {
    JsonRecordReader.read(body, MESSAGES, (line, message) -> offer(message, line, user, validator));
  }

  /** Whether the text starts like a .rec file of OwnTracks Recorder. */
  public static boolean isRec(String start) {
    return REC_LINE.matcher(start).find();
  }

  public static void decodeRec(UploadBodyReader body, ReadingValidator validator)
      throws IOException {
    if (!isRec(body.start())) {
      throw new BadInputException(
          "The body is not an OwnTracks .rec file, whose lines hold a time, a topic and a message.");
    }
    BoundedLineReader.read(body, (line, text) -> offerRecLine(line, text, validator));
  }

  private static void offerRecLine(long line, String text, ReadingValidator validator) {
    int start = text.indexOf('{');
    if (start < 0) {
      validator.reject(line, "The line holds no JSON message.", null, text);
      return;
    }
    Object message;
    try {
      message = JsonValueParser.parse(text.substring(start), line);
    } catch (JacksonException e) {
      validator.reject(line, JsonValueParser.malformed(e), null, text);
      return;
    }
    offer(message, line, null, validator);
  }

  private static void offer(
      @Nullable Object message, long line, @Nullable String user, ReadingValidator validator) {
    String type = NameRules.fold(String.valueOf(at(message, "_type")).strip());
    Object name = user == null ? nameIn(message) : user;
    if (type.equals("location")) {
      PhoneGpsFixSubmitter.offer(fix(message), validator, line, name, at(message, "tst"));
    } else if (EVENTS.matcher(type).matches()) {
      validator.drop();
    } else {
      String cause =
          type.equals("encrypted")
              ? "The message is encrypted. Clear the encryption key in OwnTracks, and use HTTPS."
              : "The message has no _type that OwnTracks is known to send.";
      validator.rejectJson(line, cause, validator.defaultSubject() == null ? name : null, message);
    }
  }

  private static GpsFixBuilder fix(@Nullable Object message) {
    return new GpsFixBuilder()
        .at(at(message, "lat"), at(message, "lon"))
        .with(Measure.ALTITUDE, at(message, "alt"))
        .with(Measure.ACCURACY, at(message, "acc"))
        .with(Measure.VERTICAL_ACCURACY, at(message, "vac"))
        .with(Measure.SPEED, at(message, "vel"), KMH)
        .with(Measure.COURSE, at(message, "cog"))
        .with(Measure.BATTERY, at(message, "batt"))
        .with(PhoneGpsFixSubmitter.CHARGING, charging(at(message, "bs")));
  }

  /** The status is 0 for unknown, 1 for unplugged, 2 for charging and 3 for full. */
  private static @Nullable Boolean charging(@Nullable Object status) {
    return (status instanceof Long code && code > 0) ? code > 1 : null;
  }

  /** The user in the topic {@code owntracks/user/device}, or else the username or tracker id. */
  private static @Nullable Object nameIn(@Nullable Object message) {
    String[] topic = String.valueOf(at(message, "topic")).split("/", -1);
    return topic.length >= 3 ? topic[1] : JsonValueParser.any(message, "username", "tid");
  }
}
