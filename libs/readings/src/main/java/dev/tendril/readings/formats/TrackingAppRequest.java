package dev.tendril.readings.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.api.ApiException;
import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemLimits;
import dev.tendril.readings.decoding.ReadingDecoder;
import dev.tendril.readings.decoding.ReadingValidator;
import dev.tendril.readings.decoding.UploadBodyReader;
import dev.tendril.readings.decoding.UploadOptions;
import dev.tendril.readings.decoding.UploadSizeMeter;
import dev.tendril.readings.formats.apps.FormFieldParser;
import dev.tendril.readings.formats.apps.OsmAndDecoder;
import dev.tendril.readings.formats.apps.OverlandDecoder;
import dev.tendril.readings.formats.apps.OwnTracksDecoder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A request from a tracking app. A bad body is stored as rejected (quarantined), never answered
 * with a 4xx, because after a 4xx some apps resend the body for ever and others delete it.
 */
public final class TrackingAppRequest implements UploadPayload {
  private static final Pattern KEY = Pattern.compile("tdl_[\\w-]{43}");

  private final UploadOptions options;
  private final ReadingDecoder decoder;
  private final InputStream bytes;

  private TrackingAppRequest(Map<String, String> query, ReadingDecoder decoder, InputStream bytes) {
    String subject = query.get("subject");
    this.options = UploadOptions.of(subject == null ? Map.of() : Map.of("subject", subject));
    this.decoder = decoder;
    this.bytes = bytes;
  }

  /** {@code user} is the value of the X-Limit-U header. */
  public static TrackingAppRequest ownTracks(
      @Nullable String query, @Nullable String user, InputStream bytes) {
    Map<String, String> fields = FormFieldParser.fields(query);
    String name = user == null || user.isBlank() ? fields.get("u") : user;
    ReadingDecoder decoder = (body, validator) -> OwnTracksDecoder.decode(body, validator, name);
    return new TrackingAppRequest(fields, unlessEmpty(decoder), bytes);
  }

  public static TrackingAppRequest osmAnd(@Nullable String query, InputStream bytes) {
    Map<String, String> fields = FormFieldParser.fields(query);
    return new TrackingAppRequest(fields, new OsmAndDecoder(fields), bytes);
  }

  public static TrackingAppRequest overland(@Nullable String query, InputStream bytes) {
    return new TrackingAppRequest(
        FormFieldParser.fields(query), unlessEmpty(OverlandDecoder::decode), bytes);
  }

  @Override
  public UploadOptions options() {
    return options;
  }

  @Override
  public void decode(ReadingValidator validator, UploadSizeMeter meter) {
    validator.refuseNothing();
    validator.expectLiveFixes();
    RecordingStream body = new RecordingStream(bytes);
    try {
      UploadFormat.decode(decoder, body, UTF_8, meter, validator);
    } catch (BadInputException fault) {
      String cut = body.finish() ? "" : " Only the first 1,000,000 bytes of the body are kept.";
      String text = KEY.matcher(body.start.toString(UTF_8)).replaceAll("(a key)");
      validator.reject(1, fault.getMessage() + cut, null, text);
    }
  }

  /** Accepts an empty body, which OwnTracks posts when the user deletes a friend. */
  private static ReadingDecoder unlessEmpty(ReadingDecoder decoder) {
    return (body, validator) -> {
      if (!body.start().isBlank()) {
        decoder.decode(body, validator);
      }
    };
  }

  /** Keeps a copy of the body's start for quarantine. An I/O error is a 503, so the app resends. */
  private static final class RecordingStream extends InputStream {
    final ByteArrayOutputStream start = new ByteArrayOutputStream();
    private final InputStream bytes;
    private boolean whole = true;

    RecordingStream(InputStream bytes) {
      this.bytes = bytes;
    }

    @Override
    public int read(byte[] into, int offset, int length) {
      int count;
      try {
        count = bytes.read(into, offset, length);
      } catch (IOException e) {
        throw new ApiException(503, "The upload broke off. " + UploadBodyReader.SEND_AGAIN);
      }
      int room = ItemLimits.READING_CHARACTERS - start.size();
      whole &= count <= room;
      start.write(into, offset, Math.max(0, Math.min(count, room)));
      return count;
    }

    @Override
    public int read() {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    /** Drains the body, or the app would miss the response. True if the copy is whole. */
    boolean finish() {
      byte[] rest = new byte[8_192];
      while (read(rest, 0, rest.length) >= 0) {}
      return whole;
    }
  }
}
