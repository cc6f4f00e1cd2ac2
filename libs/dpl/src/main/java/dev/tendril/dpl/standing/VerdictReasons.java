package dev.tendril.dpl.standing;

import static dev.tendril.model.Verdict.ReasonCode.SILENT;
import static dev.tendril.model.Verdict.ReasonCode.UNHEARD;

import dev.tendril.dpl.plan.PlanRelation;
import dev.tendril.model.UnitConverter;
import dev.tendril.model.Verdict.Reason;
import dev.tendril.model.Verdict.ReasonCode;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Objects;

/**
 * Builds the messages that say why a subscription's state is unknown. They name types, never
 * subjects, so anyone may read them, and a message stays the same while its cause lasts.
 */
final class VerdictReasons {
  static final Reason VAGUE =
      new Reason(
          ReasonCode.VAGUE, "A position is too vague to tell which side of the boundary it is on.");
  static final Reason UNREADABLE =
      new Reason(ReasonCode.UNREADABLE, "A value that is needed can no longer be read.");

  private VerdictReasons() {}

  static Reason noneInService(PlanRelation relation) {
    String type = words(Objects.requireNonNullElse(relation.type(), "subject"));
    return new Reason(UNHEARD, "No %s in service has reported its position.".formatted(type));
  }

  static Reason selfUnheard(SubjectTypeSettings traits, boolean needsPosition) {
    String what = needsPosition ? "position" : "reading";
    String type = words(traits.type());
    return new Reason(
        UNHEARD, "No usable %s has come from this %s's device.".formatted(what, type));
  }

  static Reason selfOutOfService(SubjectTypeSettings traits) {
    return new Reason(
        UNHEARD, device(traits) + " is marked as out of service until it reports again.");
  }

  static Reason selfBehind(SubjectTypeSettings traits) {
    return new Reason(SILENT, device(traits) + " has sent nothing recent enough to go by.");
  }

  static Reason selfUnreadable(SubjectTypeSettings traits) {
    return new Reason(
        ReasonCode.UNREADABLE, device(traits) + " has sent a value that cannot be read.");
  }

  static Reason selfSilent(WatchedSubject self) {
    return silence(device(self.traits), self);
  }

  static Reason silent(WatchedSubject subject, boolean nearby) {
    return silence(one(subject.traits) + (nearby ? " nearby" : ""), subject);
  }

  static Reason relatedSilent() {
    return new Reason(
        SILENT, "A subject that could change the result has been silent for too long.");
  }

  static Reason lacks(SubjectTypeSettings traits, String item) {
    String message = "%s has no '%s', so it could be anywhere.".formatted(one(traits), item);
    return new Reason(ReasonCode.UNREADABLE, message);
  }

  static Reason heldBack(SubjectTypeSettings traits) {
    return new Reason(SILENT, one(traits) + " has yet to send its latest readings.");
  }

  static Reason unreadable(SubjectTypeSettings traits) {
    return new Reason(ReasonCode.UNREADABLE, one(traits) + " has a value that cannot be read.");
  }

  /** The reason for a row that was reported {@code unknown} and has not yet entered or exited. */
  static Reason unconfirmed(ReasonCode cause) {
    return new Reason(cause, "More readings are needed to tell whether an earlier doubt is over.");
  }

  static Reason jumped(ReasonCode cause) {
    return new Reason(cause, "A position has changed suddenly. One more reading must confirm it.");
  }

  private static Reason silence(String who, WatchedSubject subject) {
    if (subject.heard() == -OutageAwareClock.NEVER) {
      return new Reason(SILENT, who + " has never reported.");
    }
    SubjectTypeSettings traits = subject.traits;
    String span = UnitConverter.text(Duration.of(traits.trust(), ChronoUnit.MICROS));
    String message = "%s has been silent for more than %s.".formatted(who, span);
    if (traits.fresh() == OutageAwareClock.NEVER) {
      message += " To change this limit, an admin can set 'fresh' on the type " + traits.type();
      message += ": a duration, or 'never' for things that do not report.";
    }
    return new Reason(SILENT, message);
  }

  /** Names the subscriber's device in the third person, since a site lead reads these too. */
  private static String device(SubjectTypeSettings traits) {
    return "This " + words(traits.type()) + "'s device";
  }

  private static String one(SubjectTypeSettings traits) {
    String type = words(traits.type());
    return ("aeio".indexOf(type.charAt(0)) < 0 ? "A " : "An ") + type;
  }

  private static String words(String type) {
    return type.replace('_', ' ').toLowerCase(Locale.ROOT);
  }
}
