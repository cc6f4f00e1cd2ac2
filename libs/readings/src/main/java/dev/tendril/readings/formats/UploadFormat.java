package dev.tendril.readings.formats;

import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.readings.decoding.ReadingDecoder;
import dev.tendril.readings.decoding.ReadingValidator;
import dev.tendril.readings.decoding.TruncatedBodyException;
import dev.tendril.readings.decoding.UploadBodyReader;
import dev.tendril.readings.decoding.UploadSizeMeter;
import dev.tendril.readings.formats.apps.OverlandDecoder;
import dev.tendril.readings.formats.apps.OwnTracksDecoder;
import dev.tendril.readings.formats.csv.CsvDecoder;
import dev.tendril.readings.formats.tracks.FlatJsonPointDecoder;
import dev.tendril.readings.formats.tracks.GeoJsonDecoder;
import dev.tendril.readings.formats.tracks.GoogleTimelineDecoder;
import dev.tendril.readings.formats.tracks.GpxDecoder;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** The supported upload formats. To add one, write a decoder, list it here and add samples. */
public enum UploadFormat {
  JSON(JsonReadingDecoder::decode, "application/json"),
  NDJSON(NdjsonDecoder::decode, "application/x-ndjson", "application/ndjson", "application/jsonl"),
  CSV(CsvDecoder::decode, "text/csv", "application/csv", "text/tab-separated-values"),
  GPX(GpxDecoder::decode, "application/gpx+xml", "application/xml", "text/xml"),
  GEOJSON(GeoJsonDecoder::decode, "application/geo+json", "application/vnd.geo+json"),
  GOOGLE(GoogleTimelineDecoder::decode),
  REC(OwnTracksDecoder::decodeRec),
  OWNTRACKS(OwnTracksDecoder::decode),
  OVERLAND(OverlandDecoder::decode),
  POINTS(FlatJsonPointDecoder::decode),
  AUTO(UploadFormatDetector::decode);

  @SuppressWarnings("ImmutableEnumChecker") // Immutable: always a reference to a static method.
  private final ReadingDecoder decoder;

  @SuppressWarnings("ImmutableEnumChecker") // Immutable: made by List.of.
  private final List<String> mediaTypes;

  UploadFormat(ReadingDecoder decoder, String... mediaTypes) {
    this.decoder = decoder;
    this.mediaTypes = List.of(mediaTypes);
  }

  public static Optional<UploadFormat> find(String name) {
    return Arrays.stream(values())
        .filter(each -> each.name().equalsIgnoreCase(name) || each.mediaTypes.contains(name))
        .findFirst();
  }

  /** Runs the decoder. Throws for an error that affects the whole body, such as truncation. */
  static void decode(
      ReadingDecoder decoder,
      InputStream bytes,
      @Nullable Charset charset,
      UploadSizeMeter meter,
      ReadingValidator validator) {
    try (UploadBodyReader body = new UploadBodyReader(bytes, charset, meter)) {
      try {
        decoder.decode(body, validator);
      } catch (BadInputException e) {
        if (!body.truncated()) {
          throw e;
        }
      }
      // Report a truncated gzip stream in place of any parse error that it caused.
      if (body.truncated()) {
        throw new EOFException();
      }
    } catch (ZipException e) {
      throw new BadInputException("The gzipped body is damaged: %s.".formatted(e.getMessage()));
    } catch (EOFException e) {
      throw new TruncatedBodyException(brokenOff("body is cut short", validator), null, null);
    } catch (IOException e) {
      throw new BadInputException(brokenOff("upload broke off", validator));
    }
  }

  private static String brokenOff(String how, ReadingValidator validator) {
    return "The %s after %d readings. %s"
        .formatted(how, validator.count(), UploadBodyReader.SEND_AGAIN);
  }

  ReadingDecoder decoder() {
    return decoder;
  }

  @Override
  public String toString() {
    String option = "format=" + NameRules.fold(name());
    return mediaTypes.isEmpty() ? option : "%s (%s)".formatted(mediaTypes.get(0), option);
  }
}
