package dev.tendril.agent.mesh;

import static java.util.Objects.requireNonNullElse;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import com.sun.management.OperatingSystemMXBean;
import dev.tendril.dens.Settings;
import dev.tendril.dens.merge.Duty;
import dev.tendril.model.Invalid;
import dev.tendril.model.Names;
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
 * The section {@code mesh} of the configuration.
 *
 * @param peers some other agents of the site, as {@code host:port}; they tell of the rest
 * @param multicast a group in which to look for more, as {@code address:port}
 * @param bind the address at which to listen for peers
 * @param advertise the {@code host:port} by which peers reach that, if it is another
 * @param strength the resource indicator
 */
record MeshSettings(
    @Nullable List<String> peers,
    @Nullable String multicast,
    @Nullable Integer port,
    @Nullable String bind,
    @Nullable String advertise,
    @Nullable Duty role,
    @Nullable Long strength) {
  static final MeshSettings NONE = new MeshSettings(null, null, null, null, null, null, null);
  private static final int USUAL_PORT = 7800;

  MeshSettings {
    if (peers != null) {
      peers =
          peers.stream()
              .flatMap(Pattern.compile("[,\\s]+")::splitAsStream)
              .filter(peer -> !peer.isEmpty())
              .toList();
      peers.forEach(MeshSettings::parse);
    }
    Stream.of(multicast, advertise).filter(Objects::nonNull).forEach(MeshSettings::parse);
    if (port != null && (port < 0 || port > 65_535)) {
      throw new Invalid("'port' must be from 0 to 65535.");
    }
    if (multicast != null && !isGroup(parse(multicast).getHost())) {
      throw new Invalid("'multicast' must be a group and a port, such as 239.255.78.1:7801.");
    }
  }

  /** An agent that is told of no mesh opens no port for one. */
  boolean wanted() {
    return port != null || multicast != null || (peers != null && !peers.isEmpty());
  }

  Settings replica() {
    long indicator = strength != null ? strength : wanted() ? measured() : 0;
    return new Settings(requireNonNullElse(role, Duty.MEDIATOR), indicator);
  }

  /** Those whose names can be looked up just now. */
  List<InetSocketAddress> peersNow() {
    return requireNonNullElse(peers, List.<String>of()).stream()
        .map(MeshSettings::resolve)
        .filter(peer -> !peer.isUnresolved())
        .toList();
  }

  /** Unless it is set, the address that faces the first peer, or else that of the agent's port. */
  InetSocketAddress listenAt(String portHost) throws IOException {
    int at = requireNonNullElse(port, USUAL_PORT);
    if (bind != null || peers == null || peers.isEmpty()) {
      return new InetSocketAddress(InetAddress.getByName(requireNonNullElse(bind, portHost)), at);
    }
    List<InetSocketAddress> known = peersNow();
    InetSocketAddress facing =
        known.stream()
            .min(Comparator.comparing(peer -> peer.getAddress().isLoopbackAddress()))
            .orElseThrow(() -> new UnknownHostException("No peer's name can be looked up."));
    try (DatagramSocket probe = new DatagramSocket()) {
      probe.connect(facing); // Sends nothing: it only asks for the route.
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
      // Told below.
    }
    throw new Invalid(
        "'%s' is not a host and a port, such as 10.0.0.7:7800.".formatted(Names.excerpt(address)));
  }

  private static boolean isGroup(String host) {
    return InetAddresses.isInetAddress(host) && InetAddresses.forString(host).isMulticastAddress();
  }

  /** Cores times megabytes. It must not change with the load, or the chain would never rest. */
  private static long measured() {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    return system.getAvailableProcessors() * (system.getTotalMemorySize() >> 20);
  }
}
