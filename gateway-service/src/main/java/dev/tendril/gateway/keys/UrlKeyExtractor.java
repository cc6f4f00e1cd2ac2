package dev.tendril.gateway.keys;

import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.springframework.http.HttpHeaders;
import org.springframework.http.server.reactive.ServerHttpRequest;

/**
 * Moves an API key from the URL into the Authorization header. A WebFilter would run too late:
 * Spring puts the original URL, key included, in its logs and stack traces.
 */
public final class UrlKeyExtractor {
  /** The Authorization scheme that marks a key which was moved there from the URL. */
  static final String SCHEME = "parameter";

  private static final String NAME = "key=";
  private static final Pattern TRACKING_APPS =
      Pattern.compile("/v1/sources/[^/]+/(owntracks|osmand|overland)");

  private UrlKeyExtractor() {}

  /** Only these routes take a key in the URL, because some tracking apps cannot set headers. */
  public static boolean isTrackingAppRoute(String path) {
    return TRACKING_APPS.matcher(path).matches();
  }

  static ServerHttpRequest moveToHeader(ServerHttpRequest request) {
    String query = request.getURI().getRawQuery();
    if (query == null
        || !query.contains(NAME)
        || !request.getPath().value().startsWith("/v1/sources/")) {
      return request;
    }
    var pairs =
        Arrays.stream(query.split("&", -1))
            .collect(Collectors.partitioningBy(pair -> pair.startsWith(NAME)));
    List<String> keys = pairs.getOrDefault(true, List.of());
    if (keys.isEmpty()) {
      return request;
    }
    String rest = String.join("&", pairs.getOrDefault(false, List.of()));
    String url = request.getURI().toString();
    return request
        .mutate()
        .uri(URI.create(url.substring(0, url.indexOf('?')) + (rest.isEmpty() ? "" : "?" + rest)))
        // Replaces any existing header: some apps send a user name with no password.
        .header(HttpHeaders.AUTHORIZATION, SCHEME + " " + keys.get(0).substring(NAME.length()))
        .build();
  }
}
