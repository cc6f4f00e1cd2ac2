package dev.tendril.agent.mesh;

import static java.util.Objects.requireNonNullElse;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import com.sun.management.OperatingSystemMXBean;
import dev.tendril.dens.ReplicaSettings;
import dev.tendril.dens.merge.MeshRole;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code mesh} section of the configuration: how this agent finds the others of its site.
 *
 * @param peers some other agents, as {@code host:port}; the rest are discovered through them
 * @param multicast a multicast group in which to discover more, as {@code address:port}
 * @param bind the address at which to listen for peers
 * @param advertise the {@code host:port} that peers connect to, if not the bound address
 * @param strength the strongest agents store every inbox; by default cores times megabytes
 */
record MeshSettings(
    @Nullable List<String> peers,
    @Nullable String multicast,
    @Nullable Integer port,
    @Nullable String bind,
    @Nullable String advertise,
    @Nullable MeshRole role,
    @Nullable Long strength) {
  static final MeshSettings NONE = new MeshSettings(null, null, null, null, null, null, null);
  private static final int USUAL_PORT = 7800;

  MeshSettings {
    if (peers != null) {
      Stream<String> each = peers.stream().flatMap(Pattern.compile("[,\\s]+")::splitAsStream);
      peers = each.filter(peer -> !peer.isEmpty()).toList();
      peers.forEach(MeshSettings::parse);
    }
    Stream.of(multicast, advertise).filter(Objects::nonNull).forEach(MeshSettings::parse);
    if (port != null && (port < 0 || port > 65_535)) {
      throw new BadInputException("'port' must be from 0 to 65535.");
    }
    if (multicast != null && !isGroup(parse(multicast).getHost())) {
      throw new BadInputException(
          "'multicast' must be a group and a port, such as 239.255.78.1:7801.");
    }
  }

  /** Whether any way to reach peers is configured. If not, no mesh port is opened. */
  boolean enabled() {
    return port != null || multicast != null || (peers != null && !peers.isEmpty());
  }

  ReplicaSettings replica() {
    long indicator = strength != null ? strength : enabled() ? measured() : 0;
    return new ReplicaSettings(requireNonNullElse(role, MeshRole.MEDIATOR), indicator);
  }

  /** The configured peers whose host names resolve at the moment. */
  List<InetSocketAddress> resolvedPeers() {
    return requireNonNullElse(peers, List.<String>of()).stream()
        .map(MeshSettings::resolve)
        .filter(peer -> !peer.isUnresolved())
        .toList();
  }

  /** The listening address: {@code bind}, else the one facing a peer, else {@code portHost}. */
  InetSocketAddress listenAt(String portHost) throws IOException {
    int at = requireNonNullElse(port, USUAL_PORT);
    if (bind != null || peers == null || peers.isEmpty()) {
      return new InetSocketAddress(InetAddress.getByName(requireNonNullElse(bind, portHost)), at);
    }
    InetSocketAddress facing =
        resolvedPeers().stream()
            .min(Comparator.comparing(peer -> peer.getAddress().isLoopbackAddress()))
            .orElseThrow(() -> new UnknownHostException("No peer's name can be looked up."));
    try (DatagramSocket probe = new DatagramSocket()) {
      probe.connect(facing); // Sends nothing; only selects the local address.
      return new InetSocketAddress(probe.getLocalAddress(), at);
    }
  }

  static InetSocketAddress resolve(String address) {
    HostAndPort parsed = parse(address);
    return new InetSocketAddress(parsed.getHost(), parsed.getPort());
  }

  private static HostAndPort parse(String address) {
    try {
      HostAndPort parsed = HostAndPort.fromString(address).withDefaultPort(USUAL_PORT);
      if (parsed.getPort() > 0 && parsed.getHost().matches("[\\w.:%-]+")) {
        return parsed;
      }
    } catch (IllegalArgumentException e) {
      // The address is malformed, which the exception below reports.
    }
    throw new BadInputException(
        "'%s' is not a host and a port, such as 10.0.0.7:7800."
            .formatted(NameRules.excerpt(address)));
  }

  private static boolean isGroup(String host) {
    return InetAddresses.isInetAddress(host) && InetAddresses.forString(host).isMulticastAddress();
  }

  /** The default strength: cores times megabytes. It ignores load, so the ranking stays stable. */
  private static long measured() {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    return system.getAvailableProcessors() * (system.getTotalMemorySize() >> 20);
  }
}
