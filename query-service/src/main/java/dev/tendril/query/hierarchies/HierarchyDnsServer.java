package dev.tendril.query.hierarchies;

import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.peers.InstanceHeartbeat;
import dev.tendril.xpath.balancing.SubtreeClaim;
import dev.tendril.xpath.gathering.HierarchyDnsNames;
import jakarta.annotation.PreDestroy;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.stereotype.Component;
import org.xbill.DNS.AAAARecord;
import org.xbill.DNS.ARecord;
import org.xbill.DNS.DClass;
import org.xbill.DNS.Flags;
import org.xbill.DNS.Message;
import org.xbill.DNS.Name;
import org.xbill.DNS.Opcode;
import org.xbill.DNS.Rcode;
import org.xbill.DNS.Record;
import org.xbill.DNS.SRVRecord;
import org.xbill.DNS.Section;
import org.xbill.DNS.TXTRecord;
import org.xbill.DNS.Type;

/** Resolves a hierarchy node's DNS name to the instance that owns it. Refuses other zones. */
@Component
@ConditionalOnProperty("tendril.hierarchies.dns-port")
final class HierarchyDnsServer {
  private static final Logger log = LoggerFactory.getLogger(HierarchyDnsServer.class);
  private static final Name ZONE = Name.fromConstantString(HierarchyDnsNames.ZONE + ".");
  private static final int LONGEST_PACKET = 512;
  private static final long TTL_SECONDS = 1;

  private final HierarchyRepository hierarchies;
  private final SubtreeOwnership ownership;
  private final QueryInstanceClient instances;
  private final DatagramSocket socket;

  HierarchyDnsServer(
      HierarchyRepository hierarchies,
      SubtreeOwnership ownership,
      QueryInstanceClient instances,
      PeriodicTaskScheduler scheduler,
      @Value("${tendril.hierarchies.dns-address}") String address,
      @Value("${tendril.hierarchies.dns-port}") int port)
      throws SocketException {
    this.hierarchies = hierarchies;
    this.ownership = ownership;
    this.instances = instances;
    socket = new DatagramSocket(new InetSocketAddress(address, port));
    scheduler.every(Duration.ZERO, "hierarchy-dns", this::serveOne);
  }

  @PreDestroy
  void close() {
    socket.close();
  }

  private void serveOne() {
    DatagramPacket packet = new DatagramPacket(new byte[LONGEST_PACKET], LONGEST_PACKET);
    try {
      socket.receive(packet);
      Message query = new Message(Arrays.copyOf(packet.getData(), packet.getLength()));
      // Ignore responses: replying to one could start an endless loop between two servers.
      if (!query.getHeader().getFlag(Flags.QR)) {
        packet.setData(reply(query).toWire(LONGEST_PACKET));
        socket.send(packet);
      }
    } catch (IOException e) {
      log.debug("Dropped a DNS packet: {}", e.toString());
    }
  }

  private Message reply(Message query) {
    Message reply = new Message(query.getHeader().getID());
    reply.getHeader().setFlag(Flags.QR);
    if (query.getHeader().getFlag(Flags.RD)) {
      reply.getHeader().setFlag(Flags.RD);
    }
    Record question = query.getQuestion();
    if (question == null || query.getHeader().getOpcode() != Opcode.QUERY) {
      reply.getHeader().setRcode(Rcode.NOTIMP);
      return reply;
    }
    reply.addRecord(question, Section.QUESTION);
    try {
      reply.getHeader().setRcode(resolve(question, reply));
    } catch (IOException | RuntimeException e) {
      reply.getHeader().setRcode(Rcode.SERVFAIL);
    }
    return reply;
  }

  /** Adds the answer records to the reply, and returns the DNS response code. */
  private int resolve(Record question, Message reply) throws IOException {
    Name name = question.getName();
    if (!name.subdomain(ZONE)) {
      return Rcode.REFUSED;
    }
    reply.getHeader().setFlag(Flags.AA);
    String asked = name.toString(true);
    Optional<SubtreeClaim> claim =
        hierarchies.findByOrderByName().stream()
            .map(each -> HierarchyDnsNames.resolve(asked, each.name(), ownership.claims(each)))
            .flatMap(Optional::stream)
            .findFirst();
    if (claim.isEmpty()) {
      return name.equals(ZONE) ? Rcode.NOERROR : Rcode.NXDOMAIN;
    }
    Optional<InstanceHeartbeat> owner = instances.find(claim.get().owner());
    if (owner.isEmpty()) {
      return Rcode.SERVFAIL;
    }
    URI url = owner.get().url();
    InetAddress address = InetAddress.getByName(url.getHost());
    Stream.of(
            address instanceof Inet4Address
                ? new ARecord(name, DClass.IN, TTL_SECONDS, address)
                : new AAAARecord(name, DClass.IN, TTL_SECONDS, address),
            new SRVRecord(name, DClass.IN, TTL_SECONDS, 0, 0, url.getPort(), name),
            new TXTRecord(name, DClass.IN, TTL_SECONDS, owner.get().id()))
        .filter(answer -> answer.getType() == question.getType() || question.getType() == Type.ANY)
        .forEach(answer -> reply.addRecord(answer, Section.ANSWER));
    return Rcode.NOERROR;
  }
}
