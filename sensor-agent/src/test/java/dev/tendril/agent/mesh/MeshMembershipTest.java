package dev.tendril.agent.mesh;

import static dev.tendril.agent.mesh.Samples.inbox;
import static dev.tendril.agent.mesh.Samples.match;
import static dev.tendril.agent.mesh.Samples.subscribe;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tendril.agent.store.AgentDatabase;
import dev.tendril.dens.AgentReplica;
import dev.tendril.dens.WallAndMonotonicClocks;
import dev.tendril.dens.storage.InboxLimits;
import dev.tendril.model.events.Matches.Kind;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** JGroups over real TLS, on loopback. */
class MeshMembershipTest {
  private static final char[] PASSWORD = "secret".toCharArray();

  @TempDir static Path folder;
  private static KeyStore site;
  private static KeyStore otherSite;

  private record Member(AgentReplica replica, MeshMembership peers, AgentDatabase store) {
    String address() {
      return "127.0.0.1:" + peers.port();
    }

    int members() {
      peers.refresh();
      return replica.reach().members().size();
    }
  }

  private final List<Member> started = new ArrayList<>();

  @BeforeAll
  static void makeCertificates() throws Exception {
    site = selfSigned("site");
    otherSite = selfSigned("other");
  }

  @AfterEach
  void stop() {
    started.parallelStream().forEach(member -> member.peers().close());
    started.forEach(member -> member.store().close());
  }

  @Test
  void onlyTheSitesOwnJoinAndOneKnownPeerIsEnough() throws Exception {
    Member first = start(tls(site, site), List.of(), null);
    UUID id = subscribe(first.replica(), InboxLimits.DEFAULT);
    first.replica().publish(List.of(match(id, Kind.ENTER, "m1")));
    List<String> known = List.of(first.address());
    Member nameless = start(tls(null, site), known, null);
    Member foreign = start(tls(otherSite, site), known, null);
    Member second = start(tls(site, site), known, null);

    eventually().until(() -> inbox(second.replica(), id).equals(List.of("enter m1")));

    eventually().until(() -> first.members() == 2);
    for (Member stranger : List.of(nameless, foreign)) {
      assertThat(stranger.members()).isOne();
      assertThat(stranger.replica().subscriptions()).isEmpty();
    }

    // As when an agent has been revoked.
    second.peers().trust(tls(site, site));
    second.peers().refresh();
    second.replica().publish(List.of(match(id, Kind.EXIT, "m1")));
    eventually().until(() -> inbox(first.replica(), id).size() == 2);
  }

  @Test
  void agentsFindEachOtherByMulticast() throws Exception {
    int port;
    try (DatagramSocket free = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Member one = start(tls(site, site), List.of(), "239.255.78.1:" + port);
    Member other = start(tls(site, site), List.of(), "239.255.78.1:" + port);

    eventually().until(() -> one.members() + other.members() == 4);
  }

  @Test
  void settingsSayWhatIsWrongWithThem() {
    assertThat(
            new MeshSettings(List.of("a:1, b", "[::1]:2"), null, null, null, null, null, null)
                .peers())
        .containsExactly("a:1", "b", "[::1]:2");
    assertThatThrownBy(
            () -> new MeshSettings(List.of("http://a:1"), null, null, null, null, null, null))
        .hasMessageContaining("is not a host and a port");
    assertThatThrownBy(() -> new MeshSettings(null, "127.0.0.1:1", null, null, null, null, null))
        .hasMessageContaining("must be a group");
  }

  private Member start(SSLContext tls, List<String> peers, String multicast) throws IOException {
    String name = "agent" + started.size();
    AgentDatabase store = new AgentDatabase(Files.createTempDirectory(folder, name));
    MeshSettings settings = new MeshSettings(peers, multicast, 0, null, null, null, 1L);
    AgentReplica replica =
        new AgentReplica(
            name,
            settings.replica(),
            new SqliteReplicaStore(store),
            WallAndMonotonicClocks.SYSTEM,
            new SecureRandom());
    Member member =
        new Member(
            replica, new MeshMembership(name, replica, settings, "127.0.0.1", () -> "pit"), store);
    started.add(member);
    member.peers().trust(tls);
    member.peers().refresh();
    return member;
  }

  private ConditionFactory eventually() {
    return await()
        .atMost(Duration.ofMinutes(2))
        .conditionEvaluationListener(each -> started.forEach(member -> member.replica().tick()));
  }

  private static SSLContext tls(KeyStore own, KeyStore trusted) throws GeneralSecurityException {
    KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
    keys.init(own, PASSWORD);
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(trusted);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return context;
  }

  private static KeyStore selfSigned(String name) throws Exception {
    Path file = folder.resolve(name + ".p12");
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=site",
                "-keystore",
                file.toString(),
                "-storepass",
                new String(PASSWORD))
            .redirectErrorStream(true)
            .start();
    String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    assertThat(keytool.waitFor()).as(output).isZero();
    return KeyStore.getInstance(file.toFile(), PASSWORD);
  }
}
