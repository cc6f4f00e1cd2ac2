package dev.tendril.model.events;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The protocol by which all of a gateway's streams and long polls share one connection, the link,
 * to an instance of notification-service.
 *
 * <p>The gateway opens the link with a GET. It forwards each client's request with two headers that
 * name the link and the call. An answer of 202 means that the real response follows on the link, as
 * {@link Frame}s: each is a line of JSON. The gateway posts {@link Signals} back.
 */
public final class InboxLinkProtocol {
  /** Followed by the link's id, which the gateway chooses. */
  public static final String PATH = "/internal/inbox-links/";

  public static final String LINK_HEADER = "Tendril-Link";
  public static final String CALL_HEADER = "Tendril-Call";

  /** The start of a response. */
  public record Head(int status, Map<String, String> headers) {}

  /**
   * A piece of the response to one call, which is one client's stream or poll.
   *
   * @param head given in a call's first frame
   * @param confirm whether the sender pauses this call until the client has been sent this frame
   */
  @SuppressWarnings("ArrayRecordComponent") // Frames are never compared.
  public record Frame(long call, @Nullable Head head, byte[] body, boolean confirm, boolean last) {
    /** Sent first, and whenever the link is quiet. Calls are numbered from 1. */
    public static final Frame KEEP_ALIVE = new Frame(0, null, new byte[0], false, false);
  }

  /** The paused calls that may go on, and the calls whose clients have gone. */
  public record Signals(List<Long> confirmed, List<Long> closed) {}

  private InboxLinkProtocol() {}
}
