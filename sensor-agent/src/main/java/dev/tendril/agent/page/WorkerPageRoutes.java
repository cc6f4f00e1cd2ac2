package dev.tendril.agent.page;

import dev.tendril.agent.http.AgentHttpExchange;
import dev.tendril.agent.http.AgentHttpServer;
import dev.tendril.api.ApiException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves the web page that shows site workers their alerts. Its static files need no key. */
public final class WorkerPageRoutes {
  private static final String ROOT = "/dev/tendril/console/";
  private static final Pattern FILE =
      Pattern.compile("(?:worker|(?:worker|shared|vendor/preact)/\\w[\\w.-]*)\\.(html|js|css|svg)");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html",
          "js", "text/javascript",
          "css", "text/css",
          "svg", "image/svg+xml");

  private WorkerPageRoutes() {}

  public static void addTo(AgentHttpServer port) {
    port.openRoute("GET", "/", call -> call.with("Location", "/worker").answer(302));
    port.openRoute("GET", "/worker", call -> send(call, "worker.html"));
    port.openRoute("GET", "/console/**", call -> send(call, call.path("**")));
  }

  private static void send(AgentHttpExchange call, String name) throws IOException {
    Matcher file = FILE.matcher(name);
    try (InputStream content =
        file.matches() ? WorkerPageRoutes.class.getResourceAsStream(ROOT + "web/" + name) : null) {
      if (content == null) {
        throw ApiException.missing("file", name);
      }
      call.with("Content-Security-Policy", policy())
          .with("X-Content-Type-Options", "nosniff")
          .with("Service-Worker-Allowed", "/worker")
          .with("Cache-Control", "no-cache")
          .answer(200, Objects.requireNonNull(TYPES.get(file.group(1))), content.readAllBytes());
    }
  }

  private static String policy() throws IOException {
    var policies = new Properties();
    try (InputStream file =
        WorkerPageRoutes.class.getResourceAsStream(ROOT + "policy.properties")) {
      policies.load(file);
    }
    return policies.getProperty("common") + "; " + policies.getProperty("worker");
  }
}
