package dev.tendril.cli.demo;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tendril.cli.client.Definitions;
import dev.tendril.cli.client.Failure;
import dev.tendril.cli.client.HubClient;
import dev.tendril.cli.client.Inbox;
import dev.tendril.cli.client.Terminal;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import tools.jackson.databind.JsonNode;

/** Plays the cranes and phones of a building site, and prints what each worker is told. */
public final class Demo implements AutoCloseable {
  private static final String SERVICE = "demo-crane-warning";

  private interface Step {
    void run() throws InterruptedException;
  }

  private final HubClient hub;
  private final PrintStream out;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  private Demo(HubClient hub, PrintStream out) {
    this.hub = hub;
    this.out = out;
  }

  /** Runs in the background until it is closed. {@code hub} must have an admin's key. */
  public static Demo start(HubClient hub, PrintStream out) {
    var demo = new Demo(hub, out);
    demo.inBackground(demo::play);
    return demo;
  }

  @Override
  public void close() throws InterruptedException {
    threads.shutdownNow();
    if (threads.awaitTermination(5, SECONDS) && hub.isReady()) {
      unsubscribeAll();
    }
  }

  private void play() throws InterruptedException {
    despiteOutages(this::prepare);
    out.println(
        """

        A building site: two cranes, and four workers who are warned within 100 feet of a hook.
        Try, in another terminal:  ./tendril query "SELECT id, location FROM DemoWorker"
        """);
    Instant began = Instant.now();
    while (true) {
      despiteOutages(() -> report(began));
      SECONDS.sleep(1);
    }
  }

  private void prepare() throws InterruptedException {
    var site = new Definitions().read(requireNonNull(Demo.class.getResourceAsStream("site.yaml")));
    for (var definition : site.inOrder()) {
      hub.put(definition.path(), definition.body());
    }
    // A run that was killed has left its subscriptions, and every run its last positions.
    unsubscribeAll();
    for (JsonNode accepted : report(Instant.now())) {
      hub.awaitReception(accepted);
    }
    var followers = new ArrayList<Step>();
    for (Site.Mover worker : Site.WORKERS) {
      var request = Map.of("service", SERVICE, "self", "DemoWorker/" + worker.id());
      var inbox = new Inbox(hub, hub.post("/v1/subscriptions", request).path("id").asString());
      followers.add(() -> inbox.follow(new Phone(worker.id(), out)));
    }
    followers.forEach(this::inBackground);
  }

  private List<JsonNode> report(Instant began) throws InterruptedException {
    Instant now = Instant.now();
    double seconds = Duration.between(began, now).toMillis() / 1000.0;
    return List.of(
        hub.post("/v1/sources/demo-cranes/readings", Site.cranes(seconds, now)),
        hub.post("/v1/sources/demo-phones/readings", Site.phones(seconds, now)));
  }

  private void unsubscribeAll() throws InterruptedException {
    for (JsonNode subscription : hub.list("/v1/subscriptions")) {
      if (subscription.path("service").asString("").equals(SERVICE)) {
        new Inbox(hub, subscription.path("id").asString()).unsubscribe();
      }
    }
  }

  private void inBackground(Step work) {
    threads.execute(
        () -> {
          try {
            work.run();
          } catch (Failure e) {
            if (!threads.isShutdown()) {
              out.println(
                  "The demo cannot go on: " + Terminal.safe(String.valueOf(e.getMessage())));
            }
          } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
          }
        });
  }

  private static void despiteOutages(Step step) throws InterruptedException {
    while (true) {
      try {
        step.run();
        return;
      } catch (Failure e) {
        if (!e.isOutage()) {
          throw e;
        }
        SECONDS.sleep(1);
      }
    }
  }

  private record Phone(String worker, PrintStream out) implements Inbox.Reader {
    @Override
    public boolean show(JsonNode notification) {
      JsonNode row = notification.path("row");
      String crane = Terminal.cell(row.path("crane"));
      String kind = notification.path("kind").asString();
      Instant time = Instant.parse(notification.path("time").asString());
      if (kind.equals("enter")) {
        print(
            time,
            "WARNING",
            "crane %s is %.0f m away".formatted(crane, row.path("distance").asDouble(0)));
      } else if (kind.equals("exit")) {
        print(time, "clear", crane.isEmpty() ? "position known again" : "of crane " + crane);
      } else {
        print(
            time,
            kind,
            crane.isEmpty() ? "the phone is silent" : "no fresh position near crane " + crane);
      }
      return true;
    }

    @Override
    public void tell(String news) {
      print(Instant.now(), "", Terminal.safe(news));
    }

    private void print(Instant time, String state, String detail) {
      out.printf("%tT  %-7s %-8s %s%n", time.atZone(ZoneId.systemDefault()), worker, state, detail);
    }
  }
}
