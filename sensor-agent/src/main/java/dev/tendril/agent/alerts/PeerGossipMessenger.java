package dev.tendril.agent.alerts;

import dev.tendril.agent.runtime.AgentStatusRegistry;
import dev.tendril.agent.site.SignedSiteCharter;
import dev.tendril.agent.site.SiteCharterCache;
import dev.tendril.agent.verdicts.PeerVerdictExchange;
import dev.tendril.agent.verdicts.PeerVerdictExchange.Message;
import dev.tendril.agent.watchdogs.AgentWatchdogRunner;
import dev.tendril.agent.watchdogs.SubjectGossipMessage;
import dev.tendril.api.RequestBodyValidator;
import dev.tendril.dens.AgentReplica;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.events.SmileMessageCodec;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Exchanges subjects' states, query results and the site's configuration (charter) with peers. */
final class PeerGossipMessenger {
  /**
   * One message. With the last three fields null, it only announces the sender's charter version.
   *
   * @param greeting whether the sender has met a new peer and wants all subjects sent again
   * @param verdicts a {@link Message} as JSON, so rows keep their API form
   */
  record WireMessage(
      long edition,
      boolean greeting,
      @Nullable SubjectGossipMessage gossip,
      @Nullable SignedSiteCharter charter,
      @Nullable String verdicts) {}

  private final AgentReplica replica;
  private final SiteCharterCache site;
  private final LongAdder malformed;
  private long announced;

  PeerGossipMessenger(AgentReplica replica, SiteCharterCache site, AgentStatusRegistry status) {
    this.replica = replica;
    this.site = site;
    malformed = status.counter("alerts.malformed");
  }

  void broadcast(SubjectGossipMessage gossip) {
    send(new WireMessage(edition(), false, gossip, null, null));
  }

  void ask(Message questions) {
    send(about(questions));
  }

  void answer(String peer, Message answers) {
    replica.send(peer, SmileMessageCodec.SMILE.writeValueAsBytes(about(answers)));
  }

  void requestResend() {
    send(new WireMessage(edition(), true, null, null, null));
  }

  void announce() {
    send(new WireMessage(edition(), false, null, null, null));
  }

  /** Announces the charter's version to the peers if it has changed, and returns whether it has. */
  boolean announceEdition() {
    long edition = edition();
    if (edition == announced) {
      return false;
    }
    announced = edition;
    announce();
    return true;
  }

  void receive(
      String from, byte[] payload, AgentWatchdogRunner watchdogs, PeerVerdictExchange verdicts) {
    WireMessage message;
    Message aboutVerdicts;
    try {
      WireMessage read = SmileMessageCodec.SMILE.readValue(payload, WireMessage.class);
      message = RequestBodyValidator.checked(Objects.requireNonNull(read));
      String json = message.verdicts();
      aboutVerdicts = json == null ? null : JsonMappers.TEXT.readValue(json, Message.class);
    } catch (RuntimeException e) {
      malformed.increment();
      return;
    }
    if (message.greeting()) {
      watchdogs.resend();
    }
    if (message.gossip() != null) {
      watchdogs.applyGossip(from, message.gossip());
    } else if (aboutVerdicts != null) {
      verdicts.receive(from, aboutVerdicts);
    } else if (message.charter() != null) {
      malformed.add(site.offer(message.charter()) ? 0 : 1);
    } else if (message.edition() < edition()) {
      send(new WireMessage(edition(), false, null, site.signed(), null));
    } else if (message.edition() > edition()) {
      announce();
    }
  }

  private WireMessage about(Message verdicts) {
    return new WireMessage(
        edition(), false, null, null, JsonMappers.TEXT.writeValueAsString(verdicts));
  }

  private long edition() {
    return site.rules().charter().edition();
  }

  private void send(WireMessage message) {
    replica.broadcast(SmileMessageCodec.SMILE.writeValueAsBytes(message));
  }
}
