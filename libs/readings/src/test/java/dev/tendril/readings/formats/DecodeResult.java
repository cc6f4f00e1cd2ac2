package dev.tendril.readings.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.model.BadInputException;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.Reading;
import dev.tendril.model.ReadingSource;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.ValueKind;
import dev.tendril.model.events.Batch.Rejected;
import dev.tendril.readings.decoding.ItemNameCountLimiter;
import dev.tendril.readings.decoding.ReadingValidator;
import dev.tendril.readings.decoding.UploadOptions;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;

/** The result of decoding a body, for a type that declares one property of each kind. */
final class DecodeResult implements ReadingValidator.Sink {
  static final Instant NOW = Instant.parse("2026-05-01T12:00:00Z");
  private static final Map<String, ValueKind> DECLARED =
      Map.of(
          "code", ValueKind.TEXT,
          "weight", ValueKind.NUMBER,
          "open", ValueKind.BOOLEAN,
          "due", ValueKind.TIME,
          "home", ValueKind.POINT,
          "fence", ValueKind.POLYGON,
          "extra", ValueKind.JSON);

  final List<Reading> readings = new ArrayList<>();
  final List<Rejected> rejected = new ArrayList<>();

  int dropped;
  List<String> warnings = List.of();

  /** The fault that ended the body, if the readings before it are to be stored. */
  BadInputException cut;

  static DecodeResult of(UploadFormat format, String query, String body) {
    return of(format, query, body.getBytes(UTF_8), UTF_8);
  }

  static DecodeResult of(UploadFormat format, String query, byte[] body, Charset charset) {
    return of(format, query, new ByteArrayInputStream(body), charset);
  }

  static DecodeResult of(UploadFormat format, String query, InputStream body, Charset charset) {
    return of(new HttpUpload(new UploadOptions(query), format, charset, body, false));
  }

  static DecodeResult of(UploadPayload payload) {
    DecodeResult decoded = upToACut(payload);
    if (decoded.cut != null) {
      throw decoded.cut;
    }
    return decoded;
  }

  static DecodeResult upToACut(UploadPayload payload) {
    DecodeResult decoded = new DecodeResult();
    TypeCatalog catalog =
        new TypeCatalog(
            List.of(
                new SubjectType("Van", null, null, DECLARED, Map.of()),
                new SubjectType("Camper", "Van", null, Map.of(), Map.of())));
    ReadingSource source = new ReadingSource("vans", "Van", null, 1, null, 0);
    ItemNameCountLimiter vocabulary = new ItemNameCountLimiter("Van", catalog, new HashSet<>());
    ReadingValidator validator =
        new ReadingValidator(source, vocabulary, payload.options(), null, () -> NOW, decoded);
    try {
      payload.decode(validator, count -> {});
    } catch (BadInputException e) {
      if (!validator.keepsReadingsBefore(e)) {
        throw e;
      }
      decoded.cut = e;
    }
    decoded.warnings = validator.warnings().all();
    return decoded;
  }

  @Override
  public void accept(Reading reading) {
    readings.add(reading);
  }

  @Override
  public void reject(Rejected reading) {
    rejected.add(reading);
  }

  @Override
  public void drop() {
    dropped++;
  }

  /** Each reading as its subject, time and values, then each rejection as its line and message. */
  List<String> lines() {
    List<String> lines = new ArrayList<>();
    for (Reading reading : readings) {
      String values = JsonMappers.TEXT.writeValueAsString(reading.values());
      lines.add(reading.subject() + " " + reading.time() + " " + values);
    }
    rejected.forEach(reading -> lines.add(reading.line() + ": " + reading.message()));
    if (dropped > 0) {
      lines.add(dropped + " dropped");
    }
    return lines;
  }

  /** The same with single quotes, which a table of samples need not escape. */
  List<String> quoted() {
    return lines().stream().map(line -> line.replace('"', '\'')).toList();
  }

  List<Long> identities() {
    return readings.stream().map(Reading::identity).toList();
  }
}
