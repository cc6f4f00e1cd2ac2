package dev.tendril.dpl.watching;

import dev.tendril.dpl.standing.Notice;
import dev.tendril.model.Caller;
import dev.tendril.model.Catalog;
import dev.tendril.model.Json;
import dev.tendril.model.Sha256;
import dev.tendril.model.SubjectId;
import dev.tendril.model.WatchRequest;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.model.events.Matches.Reason;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the reader of one subscription is shown of a notice, the same whichever node detected it.
 *
 * @param params those in force, as JSON
 */
public record Disclosure(String subscription, WatchRequest request, String params) {
  /** The key of the notifications about a silent Self. */
  public static final String SELF = "self";

  public Match match(Notice notice, long sequence, @Nullable Integer version, Catalog catalog) {
    return new Match(
        subscription,
        sequence,
        notice.kind(),
        notice.reason(),
        notice.message(),
        notice.time(),
        notice.subjects().stream().map(subject -> name(subject, catalog)).toList(),
        notice.subjects(),
        key(notice),
        notice.row() == null ? null : Json.TEXT.writeValueAsString(notice.row()),
        version,
        params);
  }

  /**
   * A subject that the subscriber may not read keeps its type but not its id. The stand-in differs
   * between subscriptions, so that two of them cannot be matched up.
   */
  public String name(SubjectId subject, Catalog catalog) {
    return subject.equals(request.self()) || request.reader().mayRead(subject, catalog)
        ? subject.toString()
        : subject.type() + "/~" + hash(Caller.ownerOf(subject));
  }

  private @Nullable String key(Notice notice) {
    if (notice.kind() == Kind.SUSPENDED || notice.kind() == Kind.RESUMED) {
      return null;
    }
    if (notice.reason() == Reason.FRESH
        || (notice.kind() == Kind.UNKNOWN && notice.row() == null)) {
      return SELF;
    }
    return hash(notice.subjects().stream().map(Caller::ownerOf).toList());
  }

  private String hash(Object hidden) {
    String salted = Json.TEXT.writeValueAsString(List.of(request.salt(), hidden));
    return Sha256.hex(salted).substring(0, 16);
  }
}
