package dev.tendril.gateway.console;

import dev.tendril.api.ApiException;
import dev.tendril.gateway.chain.RequestFilter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.support.PropertiesLoaderUtils;
import org.springframework.http.CacheControl;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaTypeFactory;
import org.springframework.stereotype.Component;
import org.springframework.util.DigestUtils;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Serves the web pages' static files. They hold no data, so no API key is needed. */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE)
final class ConsoleFilesFilter implements RequestFilter {
  private static final String ROOT = "dev/tendril/console/";
  private static final String FILES = "/console/";
  private static final Pattern FILE = Pattern.compile("([a-z]+/){0,3}\\w[\\w.-]*\\.(js|css|svg)");

  private final MapSettingsRepository settings;
  private final Properties policies;
  private final Map<String, byte[]> contents = new ConcurrentHashMap<>();

  ConsoleFilesFilter(MapSettingsRepository settings) throws IOException {
    this.settings = settings;
    policies =
        PropertiesLoaderUtils.loadProperties(new ClassPathResource(ROOT + "policy.properties"));
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    HttpMethod method = exchange.getRequest().getMethod();
    String path = exchange.getRequest().getPath().value();
    if (!method.equals(HttpMethod.GET) && !method.equals(HttpMethod.HEAD)) {
      return chain.filter(exchange);
    }
    if (path.equals("/")) {
      // Ignore a failed settings lookup: the console must load during an outage to report it.
      return Mono.fromFuture(settings.current())
          .mapNotNull(MapSettingsRepository.StoredSettings::tiles)
          .map(TileServer::origin)
          .onErrorComplete()
          .defaultIfEmpty("")
          .flatMap(tiles -> send(exchange, "console.html", policy("console") + " " + tiles));
    }
    if (path.equals("/worker")) {
      return send(exchange, "worker.html", policy("worker"));
    }
    if (!path.startsWith(FILES)) {
      return chain.filter(exchange);
    }
    String name = path.substring(FILES.length());
    return FILE.matcher(name).matches()
        ? send(exchange, name, policy("console"))
        : Mono.error(ApiException.missing("file", name));
  }

  private String policy(String page) {
    return policies.getProperty("common") + "; " + policies.getProperty(page);
  }

  private Mono<Void> send(ServerWebExchange exchange, String name, String policy) {
    byte[] content = contents.computeIfAbsent(name, ConsoleFilesFilter::read);
    var response = exchange.getResponse();
    HttpHeaders headers = response.getHeaders();
    headers.set("Content-Security-Policy", policy.strip());
    headers.set("X-Content-Type-Options", "nosniff");
    // Lets a service worker cache the page at /worker for offline use.
    headers.set("Service-Worker-Allowed", "/worker");
    headers.setCacheControl(CacheControl.noCache());
    if (exchange.checkNotModified(DigestUtils.md5DigestAsHex(content))) {
      return response.setComplete();
    }
    MediaTypeFactory.getMediaType(name).ifPresent(headers::setContentType);
    headers.setContentLength(content.length);
    return response.writeWith(Mono.fromSupplier(() -> response.bufferFactory().wrap(content)));
  }

  private static byte[] read(String name) {
    var file =
        new ClassPathResource(ROOT + "web/" + name, ConsoleFilesFilter.class.getClassLoader());
    if (!file.exists()) {
      throw ApiException.missing("file", name);
    }
    try {
      return file.getContentAsByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
