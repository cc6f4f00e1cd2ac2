package dev.tendril.e2e.hierarchies;

import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tendril.e2e.harness.ApiClient;
import dev.tendril.e2e.harness.CommandRun;
import dev.tendril.e2e.harness.FaultInjector;
import dev.tendril.e2e.harness.HubProcess;
import dev.tendril.e2e.harness.TestHubs;
import dev.tendril.e2e.harness.TestPorts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.xbill.DNS.DClass;
import org.xbill.DNS.Message;
import org.xbill.DNS.Name;
import org.xbill.DNS.Rcode;
import org.xbill.DNS.Record;
import org.xbill.DNS.Section;
import org.xbill.DNS.SimpleResolver;
import org.xbill.DNS.Type;
import tools.jackson.databind.JsonNode;

/** One hierarchy on two instances, from the second one's joining to its death. */
@ResourceLock(TestHubs.QUIET)
class OwnersIT {
  private static final String CITY = "/city[@id='Pittsburgh']";
  private static final String OAKLAND = CITY + "/area[@id='Oakland']";
  private static final String SHADYSIDE = CITY + "/area[@id='Shadyside']";
  private static final String FREE_IN_BOTH =
      CITY + "/area[@id='Oakland' OR @id='Shadyside']/bay[free='yes']";

  private final HubProcess hub = TestHubs.exclusive(TestHubs.QUIET);
  private final ApiClient admin = hub.admin();
  private TestHierarchy tree;
  private String first;
  private String second;

  @Test
  void subtreesAreMovedGatheredCachedAndTakenOver() throws Exception {
    tree = TestHierarchy.define(admin, "owned", "OwnedBay", "city", "area", "bay");
    List.of("Downtown", "Oakland", "Shadyside").forEach(area -> park(area.substring(0, 1), area));
    first = admin.all(tree.path() + "/owners").get(0).path("instance").asString();
    move(first);
    int dnsPort = TestPorts.free();
    CommandRun joined = hub.join("query", "-Dtendril.hierarchies.dns-port=" + dnsPort);
    second =
        hub.instances("query").stream()
            .filter(instance -> instance.path("pid").asLong() == joined.pid())
            .findFirst()
            .orElseThrow()
            .path("id")
            .asString();

    movesLeaveEveryAnswerWhole();
    queriesAndNamesGoToTheOwner(dnsPort);
    withOaklandCachedOnlyShadysideIsAskedFor();
    subjectsCrossBetweenOwnersAndArePurgedFromCaches();

    answersSayWhatIsMissingUntilTheTakeover(joined.pid());
    hub.awaitForgotten("query", joined.pid());
    eventually().untilAsserted(() -> assertThat(choosers()).containsExactly("admin"));
    admin.delete(tree.path() + "/owners").expect(204);
    assertThat(choosers()).containsExactly("default");
  }

  private List<String> choosers() {
    return admin.all(tree.path() + "/owners").stream()
        .map(owner -> owner.path("chosenBy").asString())
        .toList();
  }

  private void movesLeaveEveryAnswerWhole() {
    CompletableFuture<Void> moves =
        CompletableFuture.runAsync(
            () -> {
              move(second, "Pittsburgh", "Oakland");
              move(second, "Pittsburgh");
              admin.delete(tree.path() + "/owners?id=Pittsburgh").expect(204);
              move(second, "Pittsburgh", "Shadyside");
              move(first, "Pittsburgh", "Shadyside");
            });
    do {
      assertThat(tree.ids("//bay")).containsExactly("D", "O", "S");
      assertThat(tree.ids(OAKLAND + "/bay")).containsExactly("O");
    } while (!moves.isDone());
    moves.join();
    // With no query beside it, so that the next steps find nothing of Shadyside in a cache.
    move(second, "Pittsburgh", "Shadyside");
    assertThat(admin.all(tree.path() + "/owners"))
        .map(owner -> owner.path("path").asString() + " " + owner.path("instance").asString())
        .containsExactly("/ " + first, OAKLAND + " " + second, SHADYSIDE + " " + second);
    assertThat(choosers()).containsOnly("admin");
  }

  private void queriesAndNamesGoToTheOwner(int dnsPort) throws IOException {
    // The gateway takes the instances in turn.
    for (int i = 0; i < 4; i++) {
      JsonNode route = tree.whole(OAKLAND + "/bay").path("route");
      assertThat(route.path("instance").asString()).isEqualTo(second);
      assertThat(route.path("subqueries").asInt()).isZero();
    }
    assertThat(lookUp(dnsPort, "o.oakland.pittsburgh.owned.tendril.internal.", Type.TXT))
        .contains(second);
    assertThat(lookUp(dnsPort, "pittsburgh.owned.tendril.internal.", Type.TXT)).contains(first);
    assertThat(lookUp(dnsPort, "pittsburgh.owned.tendril.internal.", Type.A))
        .isEqualTo("127.0.0.1");
    assertThat(lookUp(dnsPort, "unowned.tendril.internal.", Type.A)).isEqualTo("NXDOMAIN");
    assertThat(lookUp(dnsPort, "elsewhere.test.", Type.A)).isEqualTo("REFUSED");
  }

  private void withOaklandCachedOnlyShadysideIsAskedFor() {
    // An old owner lets go a moment after a move. What this caches is of no use to other filters.
    String taken = FREE_IN_BOTH.replace("yes", "no");
    eventually().until(() -> tree.whole(taken).at("/route/subqueries").asInt() == 2);
    tree.whole(CITY + "/area[@id='Oakland' OR @id='Downtown']");

    JsonNode answer = tree.whole(FREE_IN_BOTH, "maxAge", "10 minutes");

    assertThat(TestHierarchy.ids(answer)).containsExactly("O", "S");
    assertThat(answer.at("/route/asked")).map(JsonNode::asString).containsExactly(SHADYSIDE);
    assertThat(answer.at("/route/cached")).map(JsonNode::asString).containsExactly(OAKLAND);
    assertThat(tree.whole(FREE_IN_BOTH).at("/route/subqueries").asInt()).isEqualTo(2);
  }

  private void subjectsCrossBetweenOwnersAndArePurgedFromCaches() {
    tree.send("D", Map.of("area", "Oakland"));
    assertThat(tree.ids(FREE_IN_BOTH, "maxAge", "10 minutes")).containsExactly("O", "S");
    assertThat(tree.ids(FREE_IN_BOTH)).containsExactly("D", "O", "S");

    admin.done(admin.delete("/v1/subjects/OwnedBay/D?purge=true"));
    assertThat(tree.ids(FREE_IN_BOTH, "maxAge", "10 minutes")).containsExactly("O", "S");
  }

  private void answersSayWhatIsMissingUntilTheTakeover(long owner) throws SQLException {
    // The lock holds the takeover back, and lets reads go on.
    try (Connection lock = hub.database()) {
      lock.setAutoCommit(false);
      lock.createStatement().execute("LOCK query.hierarchy_claims IN EXCLUSIVE MODE");
      FaultInjector.kill(owner);
      assertThat(isWhole(tree.ask(FREE_IN_BOTH).expect(200).json())).isFalse();
    }
    eventually()
        .atMost(Duration.ofSeconds(15))
        .until(() -> isWhole(tree.ask(FREE_IN_BOTH).expect(200).json()));
  }

  /** Either way, it must be right. */
  private static boolean isWhole(JsonNode answer) {
    boolean whole = answer.path("complete").asBoolean();
    if (whole) {
      assertThat(TestHierarchy.ids(answer)).containsExactly("O", "S");
    } else {
      assertThat(answer.path("missing"))
          .map(JsonNode::asString)
          .containsExactly(OAKLAND, SHADYSIDE);
    }
    return whole;
  }

  private void park(String id, String area) {
    tree.send(id, Map.of("city", "Pittsburgh", "area", area, "free", "yes"));
  }

  private void move(String instance, String... ids) {
    admin.put(tree.path() + "/owners", Map.of("ids", ids, "instance", instance)).expect(200);
  }

  private static String lookUp(int port, String name, int type) throws IOException {
    Message reply =
        new SimpleResolver(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
            .send(Message.newQuery(Record.newRecord(Name.fromString(name), type, DClass.IN)));
    return reply.getRcode() == Rcode.NOERROR
        ? reply.getSection(Section.ANSWER).get(0).rdataToString()
        : Rcode.string(reply.getRcode());
  }
}
