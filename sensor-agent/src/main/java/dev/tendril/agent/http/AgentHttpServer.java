package dev.tendril.agent.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.tendril.agent.config.AgentConfig;
import dev.tendril.api.ApiException;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.KeyRole;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.MessageDigest;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The agent's HTTP server. It requires TLS except on loopback, since requests carry API keys. */
public final class AgentHttpServer implements AutoCloseable {
  private static final int USUAL_PORT = 8090;

  /** The limit on request threads, long polls included. Further connections are closed. */
  private static final int MOST_CALLS = 500;

  /** The caller that stands for the agent's own key until the hub sends its permissions. */
  private static final ApiCaller UNCONFIRMED =
      new ApiCaller(
          "agent", "agent", KeyRole.AGENT, null, null, List.of(), List.of(), List.of(), false);

  static {
    System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
    // Without a limit, a client that vanishes in mid-request would hold its thread for ever.
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "600");
  }

  /** Handles one request. A thrown exception becomes an error response. */
  @FunctionalInterface
  public interface RouteHandler {
    void handle(AgentHttpExchange call) throws IOException, InterruptedException;
  }

  /** The HTTP server's certificate: a PKCS #12 file, as {@code openssl pkcs12 -export} writes. */
  private record TlsKeystoreSettings(String keystore, @Nullable String password) {
    SSLContext context(AgentConfig config) {
      Path file = config.path(keystore);
      char[] secret = Objects.requireNonNullElse(password, "").toCharArray();
      try {
        KeyManagerFactory keys =
            KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(file.toFile(), secret), secret);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        return context;
      } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
        throw new BadInputException(
            "%s cannot be read as a PKCS #12 keystore: %s".formatted(file, e.getMessage()));
      }
    }
  }

  private final HttpRouter router = new HttpRouter();
  private final byte[] ownKey;
  private final HttpServer server;
  private final String url;
  private final ThreadFactory daemons =
      new ThreadFactoryBuilder().setNameFormat("port-%d").setDaemon(true).build();
  private final ExecutorService threads =
      new ThreadPoolExecutor(0, MOST_CALLS, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), daemons);
  private volatile ApiKeyLookup keys = secret -> Optional.empty();
  private boolean started;

  /** Binds the socket at once, so that other features can read {@link #url} before the start. */
  public AgentHttpServer(AgentConfig config, String ownKey) {
    this.ownKey = ownKey.getBytes(UTF_8);
    String bind = config.get("bind", String.class).orElse("127.0.0.1");
    int port = config.get("port", Integer.class).orElse(USUAL_PORT);
    Optional<SSLContext> own =
        config.get("tls", TlsKeystoreSettings.class).map(tls -> tls.context(config));
    Optional<String> advertised = config.get("url", String.class);
    try {
      InetAddress address = InetAddress.getByName(bind);
      boolean plain = own.isEmpty() && address.isLoopbackAddress();
      InetSocketAddress socket = new InetSocketAddress(address, port);
      server =
          plain ? HttpServer.create(socket, MOST_CALLS) : HttpsServer.create(socket, MOST_CALLS);
      String host = address.isAnyLocalAddress() ? InetAddress.getLocalHost().getHostName() : bind;
      int bound = server.getAddress().getPort();
      URI local = new URI(plain ? "http" : "https", null, host, bound, null, null, null);
      url = advertised.orElse(local.toString());
    } catch (IOException | URISyntaxException | IllegalArgumentException e) {
      throw new BadInputException(
          "Cannot listen on port %d of %s: %s.".formatted(port, bind, e.getMessage()));
    }
    own.ifPresent(this::secureWith);
    server.setExecutor(threads);
    server.createContext("/", this::serve);
  }

  /** The base URL that clients use to reach this agent. */
  public String url() {
    return url;
  }

  /** Adds a route that needs a key. See {@link HttpRouter} for patterns; the first match wins. */
  public void route(String method, String pattern, RouteHandler handler) {
    router.add(method, pattern, false, handler);
  }

  /** Adds a route that needs no key, and so must serve no data. Its query string is not checked. */
  public void openRoute(String method, String pattern, RouteHandler handler) {
    router.add(method, pattern, true, handler);
  }

  public void useKeys(ApiKeyLookup siteKeys) {
    keys = siteKeys;
  }

  /** The permissions of the agent's own API key, once received from the hub. */
  public Optional<ApiCaller> self() {
    return keys.holder(new String(ownKey, UTF_8));
  }

  /** Sets the certificate, if the server uses TLS and has none yet. Call before {@link #start}. */
  public void secureWith(SSLContext context) {
    if (server instanceof HttpsServer secure && secure.getHttpsConfigurator() == null) {
      secure.setHttpsConfigurator(new HttpsConfigurator(context));
    }
  }

  public void start() {
    if (server instanceof HttpsServer secure && secure.getHttpsConfigurator() == null) {
      throw new BadInputException("A port that is not on loopback needs TLS. Set tls.keystore.");
    }
    server.start();
    started = true;
  }

  @Override
  public void close() {
    if (!started) {
      server.start(); // A server that was never started does not release its socket.
    }
    server.stop(0);
    threads.shutdownNow();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      // Any origin is safe: keys are sent in a header, never in a cookie.
      exchange.getResponseHeaders().set("Access-Control-Allow-Origin", "*");
      // The JDK's server closes without echoing this header, so clients would reuse a dead socket.
      if ("close".equalsIgnoreCase(exchange.getRequestHeaders().getFirst("Connection"))) {
        exchange.getResponseHeaders().set("Connection", "close");
      }
      try {
        dispatch(exchange);
      } catch (RuntimeException e) {
        ProblemResponseWriter.answer(exchange, e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void dispatch(HttpExchange exchange) throws IOException, InterruptedException {
    if (exchange.getRequestMethod().equals("OPTIONS")) {
      Headers headers = exchange.getResponseHeaders();
      headers.set("Access-Control-Allow-Headers", "authorization, content-type, last-event-id");
      headers.set("Access-Control-Allow-Methods", "GET, POST, DELETE");
      headers.set("Access-Control-Max-Age", "7200");
      exchange.sendResponseHeaders(204, -1);
      return;
    }
    HttpRouter.Match match =
        router.find(exchange.getRequestMethod(), exchange.getRequestURI().getRawPath());
    String header =
        Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst("Authorization"), "");
    String secret =
        header.regionMatches(true, 0, "Bearer ", 0, 7) ? header.substring(7).strip() : "";
    boolean own = MessageDigest.isEqual(secret.getBytes(UTF_8), ownKey);
    AgentHttpExchange call =
        new AgentHttpExchange(exchange, match.names(), () -> holder(secret, own), own);
    if (!match.open()) {
      call.caller();
      match.checkParameters(call.parameters().keySet());
    }
    match.handler().handle(call);
  }

  private ApiCaller holder(String secret, boolean own) {
    if (secret.isEmpty()) {
      throw new ApiException(
          401, "This call needs a key. Send it as 'Authorization: Bearer <key>'.");
    }
    Optional<ApiCaller> known = keys.holder(secret);
    if (known.isPresent() || own) {
      return known.orElse(UNCONFIRMED);
    }
    keys.refresh();
    String unknown = "This agent does not know the key. It takes those of its own site.";
    return keys.holder(secret).orElseThrow(() -> new ApiException(401, unknown));
  }
}
