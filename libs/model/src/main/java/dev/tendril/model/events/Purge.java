package dev.tendril.model.events;

import dev.tendril.model.HubComponent;
import dev.tendril.model.SubjectId;
import java.time.Instant;
import java.util.List;

/**
 * A broker message that tells each service to delete its data on a subject purged by the lifelog.
 *
 * @param number the number of the change set that holds the {@link LifelogChange.Purged}
 * @param at data that arrived before this time must be dropped, even if it is still queued
 */
public record Purge(String reception, SubjectId subject, long number, Instant at) {
  /** The services that store data about subjects, and so must each confirm a purge. */
  public static final List<HubComponent> HOLDERS =
      List.of(
          HubComponent.LIFELOG,
          HubComponent.GATEWAY,
          HubComponent.FILTER,
          HubComponent.VIEW,
          HubComponent.QUERY,
          HubComponent.NOTIFICATION);

  /** One service's confirmation. The purge is complete when all {@link #HOLDERS} have sent one. */
  public ReceptionReport doneBy(HubComponent holder) {
    return done(reception, holder);
  }

  /** Builds the confirmation from the purge request's id alone, once the subject's id is gone. */
  public static ReceptionReport done(String reception, HubComponent holder) {
    UploadCompletion closing = new UploadCompletion(HOLDERS.size(), null, null);
    return new ReceptionReport.Outcome(
        reception, HOLDERS.indexOf(holder), 0, 0, 0, 0, List.of(), closing);
  }
}
