package dev.tendril.gateway.audit;

import dev.tendril.model.NameRules;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpMethod;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;

/**
 * An API call that is written to the audit log. The target comes only from the path, never the body
 * or query, so the log holds no secret and no data of a subject except its id.
 */
record AuditedAction(String name, @Nullable String target) {
  private record RoutePattern(String name, HttpMethod method, PathPattern path) {}

  /** The action logged when a gateway starts with a new secret for the first admin key. */
  static final String CONFIGURE = "key.configure";

  private static final String SUBJECT = "/v1/subjects/{outer}/{target}";
  private static final Pattern KEY_ID = Pattern.compile("admin|[0-9a-f-]{36}");
  private static final int MAX_TARGET_LENGTH = 300;

  private static final List<RoutePattern> ROUTES =
      List.of(
          route("key.create", "POST", "/v1/keys"),
          route("key.link", "POST", "/v1/sign-in-links"),
          route("key.sign-in", "POST", "/v1/sign-ins"),
          route("key.sign-out", "DELETE", "/v1/sign-ins/current"),
          route("key.rotate", "POST", "/v1/keys/{target}/rotations"),
          route("key.limit", "PUT", "/v1/keys/{target}/limits"),
          route("key.limit", "DELETE", "/v1/keys/{target}/limits"),
          route("key.revoke", "DELETE", "/v1/keys/{target}"),
          route("agent.enrol", "POST", "/v1/enrolments"),
          route("agent.strike", "DELETE", "/v1/sites/{outer}/agents/{target}"),
          route("agent.forget", "DELETE", "/v1/topology/{target}"),
          route("type.put", "PUT", "/v1/types/{target}"),
          route("type.delete", "DELETE", "/v1/types/{target}"),
          route("source.put", "PUT", "/v1/sources/{target}"),
          route("source.delete", "DELETE", "/v1/sources/{target}"),
          route("algorithm.put", "PUT", "/v1/sources/{target}/algorithm"),
          route("algorithm.roll-back", "POST", "/v1/sources/{target}/algorithm/rollbacks"),
          route("algorithm.delete", "DELETE", "/v1/sources/{target}/algorithm"),
          route("view.put", "PUT", "/v1/views/{target}"),
          route("view.delete", "DELETE", "/v1/views/{target}"),
          route("service.put", "PUT", "/v1/services/{target}"),
          route("service.delete", "DELETE", "/v1/services/{target}"),
          route("hierarchy.put", "PUT", "/v1/hierarchies/{target}"),
          route("hierarchy.delete", "DELETE", "/v1/hierarchies/{target}"),
          route("hierarchy.move", "PUT", "/v1/hierarchies/{target}/owners"),
          route("hierarchy.move", "DELETE", "/v1/hierarchies/{target}/owners"),
          route("sensor.put", "PUT", "/v1/sensors/{target}"),
          route("sensor.delete", "DELETE", "/v1/sensors/{target}"),
          route("webhook-host.put", "PUT", "/v1/webhook-hosts/{target}"),
          route("webhook-host.delete", "DELETE", "/v1/webhook-hosts/{target}"),
          route("storage.compact", "POST", "/v1/compactions"),
          route("map.put", "PUT", "/v1/map"),
          route("reading.correct", "PATCH", SUBJECT + "/readings/*"),
          route("reading.erase", "DELETE", SUBJECT + "/readings/*"),
          route("reading.restore", "POST", SUBJECT + "/readings/*/restore"),
          route("subject.erase", "POST", SUBJECT + "/erasures"),
          route("subject.restore", "DELETE", SUBJECT + "/erasures/*"),
          route("subject.out-of-service", "PUT", SUBJECT + "/out-of-service"),
          route("subject.in-service", "DELETE", SUBJECT + "/out-of-service"),
          route("subject.purge", "DELETE", SUBJECT),
          route("quarantine.delete", "DELETE", "/v1/sources/{target}/quarantine/**"),
          route("quarantine.replay", "POST", "/v1/sources/{target}/quarantine/replays"),
          route("quarantine.replay", "POST", "/v1/sources/{target}/quarantine/*/replays"),
          route("dead-letter.replay", "POST", "/v1/dead-letters/{target}/replays"),
          route("dead-letter.delete", "DELETE", "/v1/dead-letters/{target}"));

  static List<String> names() {
    Stream<String> routed = ROUTES.stream().map(RoutePattern::name);
    return Stream.concat(Stream.of(CONFIGURE), routed).distinct().toList();
  }

  static Optional<AuditedAction> of(HttpMethod method, PathContainer path) {
    for (RoutePattern route : ROUTES) {
      if (route.method().equals(method) && route.path().matches(path)) {
        return Optional.of(new AuditedAction(route.name(), target(route, path)));
      }
    }
    return Optional.empty();
  }

  private static @Nullable String target(RoutePattern route, PathContainer path) {
    boolean ofKey = route.name().startsWith("key.");
    var match = route.path().matchAndExtract(path);
    Map<String, String> parts = match == null ? Map.of() : match.getUriVariables();
    String target = parts.get("target");
    // A value that is not a key id may be a secret pasted by mistake, so it is not logged.
    if (target == null || (ofKey && !KEY_ID.matcher(target).matches())) {
      return null;
    }
    String whole = parts.containsKey("outer") ? parts.get("outer") + "/" + target : target;
    return NameRules.storable(whole.substring(0, Math.min(whole.length(), MAX_TARGET_LENGTH)));
  }

  private static RoutePattern route(String name, String method, String path) {
    return new RoutePattern(
        name, HttpMethod.valueOf(method), PathPatternParser.defaultInstance.parse(path));
  }
}
