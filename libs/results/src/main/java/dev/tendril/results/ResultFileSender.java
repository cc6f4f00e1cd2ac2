package dev.tendril.results;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tendril.history.storage.SegmentCache;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.NameRules;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.springframework.http.ContentDisposition;
import org.springframework.http.HttpHeaders;

/**
 * Answers a request with a file of rows. The file is written whole before its first byte is sent.
 * So a failure is an error response, a broken download is shorter than its Content-Length, and a
 * slow client holds no transaction open.
 */
public final class ResultFileSender {
  private final SegmentCache cache;
  private final DownloadLimiter limiter = new DownloadLimiter();

  ResultFileSender(SegmentCache cache) {
    this.cache = cache;
  }

  /** The name has no extension. {@code rows} starts the file and adds to it. */
  public void send(
      ApiCaller caller,
      ResultFormat format,
      String name,
      HttpServletResponse response,
      Consumer<ResultFile> rows)
      throws IOException {
    limiter.begin(caller.owner());
    try (ResultFile file = new ResultFile(format, cache.scratch())) {
      rows.accept(file);
      Path whole = file.finish();
      var disposition =
          ContentDisposition.attachment()
              .filename(name + "." + NameRules.fold(format.name()), UTF_8);
      response.setContentType(format.contentType);
      response.setHeader(HttpHeaders.CONTENT_DISPOSITION, disposition.build().toString());
      response.setContentLengthLong(Files.size(whole));
      Files.copy(whole, response.getOutputStream());
    } finally {
      limiter.end(caller.owner());
    }
  }
}
