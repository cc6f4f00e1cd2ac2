package dev.tendril.query.watchdogs;

import dev.tendril.dpl.standing.Notice;
import dev.tendril.model.Caller;
import dev.tendril.model.Catalog;
import dev.tendril.model.Json;
import dev.tendril.model.SubjectId;
import dev.tendril.model.events.Matches.Kind;
import dev.tendril.model.events.Matches.Match;
import dev.tendril.model.events.Matches.Reason;
import dev.tendril.platform.Settings;
import dev.tendril.platform.trust.Hashes;
import java.util.HexFormat;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** What a subscriber is shown of a notice. */
@Component
final class Disclosure {
  private final UnaryOperator<byte[]> signer;

  Disclosure(Settings settings) {
    signer = Hashes.signer("watches", settings);
  }

  Match match(Notice notice, Watch watch, @Nullable Integer version, Catalog catalog) {
    return new Match(
        watch.subscription,
        watch.sequence,
        notice.kind(),
        notice.reason(),
        notice.message(),
        notice.time(),
        notice.subjects().stream().map(subject -> name(subject, watch, catalog)).toList(),
        notice.subjects(),
        key(notice),
        notice.row() == null ? null : Json.TEXT.writeValueAsString(notice.row()),
        version,
        watch.params);
  }

  /**
   * A subject that the subscriber may not read keeps its type but not its id. The stand-in differs
   * between subscriptions, so that two of them cannot be matched up.
   */
  String name(SubjectId subject, Watch watch, Catalog catalog) {
    return subject.equals(watch.request.self()) || watch.request.reader().mayRead(subject, catalog)
        ? subject.toString()
        : subject.type() + "/~" + hash(List.of(watch.subscription, Caller.ownerOf(subject)));
  }

  private @Nullable String key(Notice notice) {
    if (notice.kind() == Kind.SUSPENDED || notice.kind() == Kind.RESUMED) {
      return null;
    }
    if (notice.reason() == Reason.FRESH
        || (notice.kind() == Kind.UNKNOWN && notice.row() == null)) {
      return "self";
    }
    return hash(
        List.of(notice.subscription(), notice.subjects().stream().map(Caller::ownerOf).toList()));
  }

  private String hash(List<?> parts) {
    return HexFormat.of().formatHex(signer.apply(Json.TEXT.writeValueAsBytes(parts)), 0, 8);
  }
}
