package dev.tendril.agent.alerts;

import dev.tendril.agent.alerts.AgentVerdictService.VerdictResult;
import dev.tendril.agent.site.SiteCharterCache;
import dev.tendril.agent.watchdogs.AgentWatchdogRunner;
import dev.tendril.agent.watchdogs.LocalSubscriptionStatus;
import dev.tendril.agent.watchdogs.PlannedSubscription;
import dev.tendril.dens.AgentReplica;
import dev.tendril.dens.InboxReadResult;
import dev.tendril.dens.WatchdogCoverage;
import dev.tendril.dens.state.NotificationEntry;
import dev.tendril.dens.state.SubscriptionEntry;
import dev.tendril.dens.state.SubscriptionOptions;
import dev.tendril.dpl.watching.NotificationRedactor;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.SubjectId;
import dev.tendril.model.TypeCatalog;
import dev.tendril.model.Verdict;
import dev.tendril.model.WatchRequest;
import dev.tendril.model.events.Matches;
import dev.tendril.subscriptions.InboxContents;
import dev.tendril.subscriptions.NotificationView;
import dev.tendril.subscriptions.SubscriptionState;
import dev.tendril.subscriptions.SubscriptionStatus;
import dev.tendril.subscriptions.SubscriptionView;
import java.util.List;
import java.util.Objects;

/** Maps this agent's subscriptions and notifications to the same API responses as the hub's. */
record AgentSubscriptionMapper(
    AgentReplica replica,
    SubscriptionPlanner planner,
    AgentWatchdogRunner watchdogs,
    AgentVerdictService verdicts,
    SiteCharterCache site) {
  /** {@code settling} is true while first answers from other nodes may still change the status. */
  record CurrentInbox(InboxContents contents, boolean settling) {}

  /** Reads the inbox and its safety state (verdict), and starts polling other nodes for theirs. */
  CurrentInbox read(SubscriptionEntry subscription, long after, int most, ApiCaller reader) {
    InboxReadResult inbox = replica.inbox(subscription.id(), after, most);
    WatchdogCoverage coverage = replica.coverage(subscription.id());
    PlannedSubscription planned = subscription.live() ? planner.plan(subscription).planned() : null;
    // No plan means an ended or suspended subscription, which status() reports as inactive.
    VerdictResult found =
        planned == null
            ? new VerdictResult(Verdict.CLEAR, false)
            : verdicts.of(planned, coverage, reader);
    SubscriptionStatus status = status(subscription, inbox, coverage, found.verdict());
    List<NotificationView> items = inbox.items().stream().map(item -> of(item, reader)).toList();
    var contents =
        new InboxContents(status, inbox.backlog(), items, inbox.position(), inbox.more());
    return new CurrentInbox(contents, found.awaited() || inbox.behind());
  }

  private SubscriptionStatus status(
      SubscriptionEntry subscription,
      InboxReadResult inbox,
      WatchdogCoverage coverage,
      Verdict watched) {
    if (subscription.ended() != null) {
      // Clients stop reading at ENDED, so stay PENDING until the whole inbox has been fetched.
      SubscriptionState state =
          inbox.behind() ? SubscriptionState.PENDING : SubscriptionState.ENDED;
      String why = inbox.behind() ? "Its inbox is being fetched." : subscription.ended().label();
      return SubscriptionStatus.of(
          state, why, inbox.removed(), inbox.behind(), null, false, watched);
    }
    LocalSubscriptionStatus outlook = watchdogs.outlook(subscription.id().toString());
    String problem = planner.plan(subscription).problem();
    String suspended = problem == null ? outlook.suspended() : problem;
    // Stay pending until the hub is told that agents run this query, or it would warn too.
    boolean active = coverage.active() && (outlook.marking() || !coverage.unreachable().isEmpty());
    SubscriptionState state =
        suspended != null
            ? SubscriptionState.SUSPENDED
            : active ? SubscriptionState.ACTIVE : SubscriptionState.PENDING;
    String reason =
        state == SubscriptionState.PENDING ? whyPending(subscription, coverage) : suspended;
    // Starting the query at a new agent is briefly PENDING; do not report "unknown" for that.
    boolean installing =
        state == SubscriptionState.PENDING
            && coverage.unpublished().isEmpty()
            && !coverage.publishers().isEmpty();
    SubscriptionStatus status =
        SubscriptionStatus.of(
            installing ? SubscriptionState.ACTIVE : state,
            reason,
            inbox.removed(),
            inbox.behind() || outlook.adrift(),
            coverage.unreachable().isEmpty() ? null : coverage.unreachable(),
            !replica.reach().hub(),
            watched);
    return new SubscriptionStatus(
        state,
        reason,
        status.removed(),
        status.stalled(),
        status.unreachable(),
        status.cutOff(),
        status.verdict());
  }

  SubscriptionView of(SubscriptionEntry subscription, ApiCaller caller) {
    InboxReadResult inbox = replica.inbox(subscription.id(), 0, 1);
    WatchdogCoverage coverage = replica.coverage(subscription.id());
    SubscriptionStatus status = status(subscription, inbox, coverage, SubscriptionStatus.STALLED);
    WatchRequest watch = subscription.watch();
    SubscriptionOptions options = subscription.options();
    PlannedSubscription planned = planner.plan(subscription).planned();
    String self = watch.self() == null ? null : watch.self().toString();
    return new SubscriptionView(
        subscription.id(),
        status.state(),
        status.reason(),
        self == null ? subscription.owner() : self,
        subscription.created(),
        watch.query(),
        watch.service(),
        planned == null ? null : planned.meaning().definition().version(),
        planned == null ? watch.params() : planned.params(),
        self,
        options.locked(),
        options.once(),
        options.priority(),
        SubscriptionView.StorageView.of(options.storage()),
        null,
        null,
        inbox.backlog(),
        inbox.removed(),
        stale(subscription, caller),
        status.stalled(),
        Objects.requireNonNullElse(status.unreachable(), List.of()),
        !replica.reach().hub());
  }

  /** Admins get real subject ids; others get aliases for the subjects that they may not read. */
  private static NotificationView of(NotificationEntry notification, ApiCaller caller) {
    Matches.Match match = notification.match();
    List<String> realIds = match.involved().stream().map(SubjectId::toString).toList();
    return new NotificationView(
        notification.id(),
        notification.to().id(),
        notification.kind(),
        match.reason() == null ? null : match.reason().toString(),
        match.message(),
        match.time(),
        caller.admin() ? realIds : match.subjects(),
        match.row(),
        notification.priority(),
        notification.fate().late());
  }

  private List<String> stale(SubscriptionEntry subscription, ApiCaller caller) {
    String id = subscription.id().toString();
    NotificationRedactor disclosure = new NotificationRedactor(id, subscription.watch(), "{}");
    TypeCatalog catalog = site.rules().catalog();
    return watchdogs.outlook(id).stale().stream()
        .map(subject -> caller.admin() ? subject.toString() : disclosure.name(subject, catalog))
        .toList();
  }

  /** Says why the subscription is pending, naming no types if its query's text is hidden. */
  private static String whyPending(SubscriptionEntry subscription, WatchdogCoverage coverage) {
    if (coverage.unpublished().isEmpty()) {
      return "Its watchdogs are being installed at the publishers.";
    }
    boolean adHoc = subscription.watch().service() == null;
    String what =
        adHoc ? String.join(" or ", coverage.unpublished()) : "all that the service reads";
    return "No agent in reach publishes %s. It will start when one does.".formatted(what);
  }
}
