package dev.tendril.bench.pushdown;

/**
 * Counts an agent's calls that carry neither readings nor tasks. Their sizes, with headers and in
 * both directions, and their intervals were captured between a real agent and hub.
 */
final class AgentControlTraffic {
  /** What the agent has to do with the workers' subscriptions. */
  enum SiteRole {
    /** The workers' keys have no site, so their subscriptions stay at the hub. */
    NONE,
    /** The agent holds the subscriptions, and must show every two seconds that it is alive. */
    PUBLISHER,
    /** A publisher that also holds the notifications. */
    MEDIATOR
  }

  private static final int TOPOLOGY_BYTES = 779;
  private static final int TOPOLOGY_SECONDS = 30;
  private static final int CHARTER_BYTES = 242;
  private static final int CHARTER_SECONDS = 21;

  /** The long poll for changes to subscriptions and inboxes, which is also the heartbeat. */
  private static final int POLL_BYTES = 390;

  private static final int POLL_SECONDS = 25;
  private static final int WATCHED_POLL_SECONDS = 2;

  /** One call that finds that the agent already has all that it should hold. */
  private static final int COMPARISON_BYTES = 488;

  /** The three calls that fetch one notification. Each is counted as if it came alone. */
  private static final int MERGE_BYTES = 2_146;

  private AgentControlTraffic() {}

  /** The bytes of one agent's calls, given how many notifications the hub makes in each second. */
  static long bytes(SiteRole role, int[] notifications) {
    long bytes = (long) notifications.length / TOPOLOGY_SECONDS * TOPOLOGY_BYTES;
    bytes += (long) notifications.length / CHARTER_SECONDS * CHARTER_BYTES;
    int nextPoll = 0;
    for (int second = 0; second < notifications.length; second++) {
      long merged = role == SiteRole.NONE ? 0 : notifications[second];
      if (merged > 0 || second >= nextPoll) {
        bytes += POLL_BYTES;
        nextPoll = second + (role == SiteRole.NONE ? POLL_SECONDS : WATCHED_POLL_SECONDS);
      }
      if (merged > 0) {
        bytes += role == SiteRole.MEDIATOR ? merged * MERGE_BYTES : COMPARISON_BYTES;
      }
    }
    return bytes;
  }
}
