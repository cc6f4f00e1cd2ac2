package dev.tendril.agent.alerts;

import dev.tendril.agent.hub.AgentHubClient;
import dev.tendril.agent.runtime.AgentPeriodicScheduler;
import dev.tendril.agent.site.SiteCharterCache;
import dev.tendril.agent.verdicts.HubVerdictPoller;
import dev.tendril.agent.verdicts.PeerVerdictExchange;
import dev.tendril.agent.verdicts.PeerVerdictRequest;
import dev.tendril.agent.verdicts.SiteVerdictMerger;
import dev.tendril.agent.watchdogs.AgentWatchdogRunner;
import dev.tendril.agent.watchdogs.PlannedSubscription;
import dev.tendril.agent.watchdogs.SingleAgentVerdict;
import dev.tendril.dens.WallAndMonotonicClocks;
import dev.tendril.dens.WatchdogCoverage;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.Verdict;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Computes a subscription's verdict (warning, unknown or clear) from this agent, peers and hub. */
final class AgentVerdictService {
  /** If query timers have not advanced for this many milliseconds, silent subjects go unnoticed. */
  private static final long LONGEST_WITHOUT_TICK = 3_000;

  /** {@code awaited} is true while first answers from peers or the hub are still expected. */
  record VerdictResult(Verdict verdict, boolean awaited) {}

  private final LongSupplier millis = WallAndMonotonicClocks.SYSTEM.millis();
  private final String agentId;
  private final SiteCharterCache site;
  private final AgentWatchdogRunner watchdogs;
  private final PeerVerdictExchange peers;
  private final HubVerdictPoller hub;
  private final AgentPeriodicScheduler.PeriodicTask askingHub;
  private volatile long lastTick = millis.getAsLong() - LONGEST_WITHOUT_TICK;

  AgentVerdictService(
      String agentId,
      AgentPeriodicScheduler scheduler,
      AgentHubClient hub,
      SiteCharterCache site,
      AgentWatchdogRunner watchdogs,
      PeerGossipMessenger messenger,
      Consumer<String> answered) {
    this.site = site;
    this.watchdogs = watchdogs;
    this.agentId = agentId;
    var callbacks = new PeerVerdictExchange.Callbacks(messenger::ask, messenger::answer, answered);
    peers = new PeerVerdictExchange(millis, this::own, callbacks);
    this.hub = new HubVerdictPoller(hub, millis, answered);
    askingHub = scheduler.every(HubVerdictPoller.BETWEEN_CALLS, "hub-verdicts", this.hub);
  }

  PeerVerdictExchange peers() {
    return peers;
  }

  void ticked() {
    lastTick = millis.getAsLong();
  }

  VerdictResult of(PlannedSubscription planned, WatchdogCoverage coverage, ApiCaller reader) {
    PeerVerdictRequest question = new PeerVerdictRequest(planned.id(), reader.admin());
    var others = coverage.publishers().stream().filter(agent -> !agent.equals(agentId)).toList();
    boolean beyondSite = planned.reachesBeyondSite(site.rules().charter().facts());
    SingleAgentVerdict own = own(question);
    var merger =
        new SiteVerdictMerger(own, peers.latest(question, planned.trust()), others, beyondSite);
    Verdict verdict = merger.with(() -> hub.latest(planned.id()));
    boolean hubAwaited = hub.awaited(planned.id());
    if (hubAwaited) {
      askingHub.wakeUp();
    }
    return new VerdictResult(verdict, hubAwaited || merger.awaited());
  }

  private SingleAgentVerdict own(PeerVerdictRequest question) {
    SingleAgentVerdict part = watchdogs.verdict(question.subscription(), question.realNames());
    return millis.getAsLong() - lastTick < LONGEST_WITHOUT_TICK ? part : part.stalled();
  }
}
