package dev.tendril.dens.api;

import dev.tendril.model.Invalid;
import dev.tendril.model.Names;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.UUID;

/** The notifications that a subscriber has acted on. */
public record Acknowledgement(@Schema(description = "The ids of notifications") List<String> ids) {
  /** The ids, once it is sure that all are of this subscription. */
  public List<String> idsIn(UUID subscription) {
    for (String notification : ids) {
      if (notification == null || !notification.startsWith(NotificationView.prefix(subscription))) {
        throw new Invalid(
            "'%s' is not the id of a notification of this subscription. None was acknowledged."
                .formatted(Names.excerpt(String.valueOf(notification))));
      }
    }
    return ids;
  }
}
