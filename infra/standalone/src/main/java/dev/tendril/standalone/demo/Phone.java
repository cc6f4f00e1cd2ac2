package dev.tendril.standalone.demo;

import dev.tendril.cli.client.Inbox;
import dev.tendril.cli.client.Terminal;
import java.io.PrintStream;
import java.time.Instant;
import java.time.ZoneId;
import tools.jackson.databind.JsonNode;

/** Prints what a worker's phone is told. */
record Phone(String worker, PrintStream out) implements Inbox.Reader {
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
          "crane %s is %.0f m away".formatted(crane, row.path("metres").asDouble(0)));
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
