package dev.tendril.readings.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.model.Invalid;
import dev.tendril.platform.api.Problem;
import dev.tendril.readings.decoding.Body;
import dev.tendril.readings.decoding.Decoder;
import dev.tendril.readings.decoding.Intake;
import dev.tendril.readings.decoding.Meter;
import dev.tendril.readings.decoding.Options;
import dev.tendril.readings.formats.apps.Form;
import dev.tendril.readings.formats.apps.OsmAnd;
import dev.tendril.readings.formats.apps.Overland;
import dev.tendril.readings.formats.apps.OwnTracks;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A call from a tracking app. Nothing in its body is refused, because after a 4xx one app would
 * send the same for ever and another would delete it. What cannot be used goes to quarantine.
 */
public final class AppCall implements Payload {
  private static final Pattern KEY = Pattern.compile("tdl_[\\w-]{43}");

  private final Options options;
  private final Decoder decoder;
  private final InputStream bytes;

  private AppCall(Map<String, String> query, Decoder decoder, InputStream bytes) {
    String subject = query.get("subject");
    this.options =
        new Options(subject == null ? null : "subject=" + URLEncoder.encode(subject, UTF_8));
    this.decoder = decoder;
    this.bytes = bytes;
  }

  /** {@code user} is the header X-Limit-U. */
  public static AppCall ownTracks(
      @Nullable String query, @Nullable String user, InputStream bytes) {
    Map<String, String> fields = Form.fields(query);
    String name = user == null || user.isBlank() ? fields.get("u") : user;
    return new AppCall(
        fields, unlessEmpty((body, intake) -> OwnTracks.decode(body, intake, name)), bytes);
  }

  public static AppCall osmAnd(@Nullable String query, InputStream bytes) {
    Map<String, String> fields = Form.fields(query);
    return new AppCall(fields, new OsmAnd(fields), bytes);
  }

  public static AppCall overland(@Nullable String query, InputStream bytes) {
    return new AppCall(Form.fields(query), unlessEmpty(Overland::decode), bytes);
  }

  @Override
  public Options options() {
    return options;
  }

  @Override
  public boolean openEnded() {
    return false;
  }

  @Override
  public void decode(Intake intake, Meter meter) {
    intake.refuseNothing();
    InputStream kept =
        new BufferedInputStream(bytes) {
          @Override
          public void close() {
            // It may be read again below.
          }
        };
    kept.mark(Body.LONGEST_READING + 1);
    try {
      Format.decode(decoder, kept, UTF_8, meter, intake);
    } catch (Invalid fault) {
      String text = again(kept, fault);
      intake.reject(1, fault.getMessage(), null, KEY.matcher(text).replaceAll("(a key)"));
    }
  }

  /** The whole body. One that is too long to keep must be refused after all. */
  private static String again(InputStream kept, Invalid fault) {
    try {
      kept.reset();
    } catch (IOException pastTheMark) {
      throw fault;
    }
    try {
      byte[] all = kept.readNBytes(Body.LONGEST_READING + 1);
      if (all.length > Body.LONGEST_READING) {
        throw fault;
      }
      return new String(all, UTF_8);
    } catch (IOException e) {
      throw new Problem(503, "The upload broke off. " + Body.SEND_AGAIN);
    }
  }

  /** OwnTracks posts nothing when a friend is deleted. */
  private static Decoder unlessEmpty(Decoder decoder) {
    return (body, intake) -> {
      if (!body.start().isBlank()) {
        decoder.decode(body, intake);
      }
    };
  }
}
