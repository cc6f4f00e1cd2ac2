package dev.tendril.ingest.uploads;

import dev.tendril.ingest.decoding.Intake;
import dev.tendril.ingest.decoding.Options;
import dev.tendril.ingest.formats.Format;
import dev.tendril.model.Invalid;
import dev.tendril.model.Names;
import dev.tendril.platform.api.Problem;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.function.IntConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/** An upload's body, with what its URL and headers say about reading it. */
record Envelope(
    Options options, Format format, Charset charset, InputStream bytes, boolean openEnded) {
  private static final Pattern CHARSET = Pattern.compile("(?i);\\s*charset=\"?([^\";\\s]*)");

  static Envelope of(HttpServletRequest request) throws IOException {
    // Not getParameter: under curl's default content type, that would consume the body as a form.
    Options options = new Options(request.getQueryString());
    String encoding = request.getHeader(HttpHeaders.CONTENT_ENCODING);
    if (encoding != null && !List.of("gzip", "x-gzip", "identity").contains(Names.fold(encoding))) {
      throw new Problem(
          415, "Content-Encoding '%s' is not read. Use gzip.".formatted(Names.excerpt(encoding)));
    }
    // Not getCharacterEncoding, which Spring forces to UTF-8.
    String contentType =
        Objects.requireNonNullElse(request.getHeader(HttpHeaders.CONTENT_TYPE), "");
    Matcher stated = CHARSET.matcher(contentType);
    String charset = options.get("charset");
    return new Envelope(
        options,
        format(options.get("format"), contentType),
        charset(charset == null && stated.find() ? stated.group(1) : charset),
        request.getInputStream(),
        request.getContentLengthLong() < 0);
  }

  void decode(Intake intake, IntConsumer meter) {
    format.decode(bytes, charset, meter, intake);
  }

  private static Format format(@Nullable String option, String contentType) {
    String mediaType = contentType.split(";", 2)[0].strip();
    String name = Objects.requireNonNullElse(option, mediaType);
    return Format.find(Names.fold(name))
        .orElseThrow(
            () ->
                new Problem(
                    option == null ? 415 : 400,
                    "'%s' is not a format of readings. Set Content-Type to one of %s."
                        .formatted(Names.excerpt(name), List.of(Format.values()))));
  }

  private static Charset charset(@Nullable String name) {
    try {
      return name == null ? StandardCharsets.UTF_8 : Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw new Invalid(
          "'%s' is not a charset. Use a name such as UTF-8, UTF-16 or windows-1252."
              .formatted(Names.excerpt(name == null ? "" : name)));
    }
  }
}
