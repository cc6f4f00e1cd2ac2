package dev.tendril.readings.formats;

import dev.tendril.model.Invalid;
import dev.tendril.model.Names;
import dev.tendril.readings.decoding.Body;
import dev.tendril.readings.decoding.Decoder;
import dev.tendril.readings.decoding.Intake;
import dev.tendril.readings.formats.csv.CsvDecoder;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.zip.ZipException;

/** The formats of an upload. A new one costs a decoder, a line here and a table of samples. */
public enum Format {
  JSON(JsonDecoder::decode, "application/json"),
  NDJSON(NdjsonDecoder::decode, "application/x-ndjson", "application/ndjson", "application/jsonl"),
  CSV(CsvDecoder::decode, "text/csv", "application/csv", "text/tab-separated-values");

  @SuppressWarnings("ImmutableEnumChecker") // A static method.
  private final Decoder decoder;

  @SuppressWarnings("ImmutableEnumChecker") // From List.of.
  private final List<String> mediaTypes;

  Format(Decoder decoder, String... mediaTypes) {
    this.decoder = decoder;
    this.mediaTypes = List.of(mediaTypes);
  }

  /** The format with this name or media type. */
  public static Optional<Format> find(String name) {
    return Arrays.stream(values())
        .filter(each -> each.name().equalsIgnoreCase(name) || each.mediaTypes.contains(name))
        .findFirst();
  }

  /**
   * Hands each reading of the bytes to the intake.
   *
   * @throws Invalid for a fault of the whole body, such as its breaking off
   */
  public void decode(InputStream bytes, Charset charset, IntConsumer meter, Intake intake) {
    try (Body body = new Body(bytes, charset, meter)) {
      decoder.decode(body, intake);
    } catch (ZipException e) {
      throw new Invalid("The gzipped body is damaged: %s.".formatted(e.getMessage()));
    } catch (EOFException e) {
      throw new Invalid("The body is cut short. Send it again: what was stored is not doubled.");
    } catch (IOException e) {
      throw new Invalid("The upload broke off. Send it again: what was stored is not doubled.");
    }
  }

  @Override
  public String toString() {
    return "%s (format=%s)".formatted(mediaTypes.get(0), Names.fold(name()));
  }
}
