package dev.tendril.model;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a subscription asks query-service to watch: either a query or a service.
 *
 * @param self the subject that {@code Self} stands for
 * @param caller whose grants decide what may be watched
 * @param reader who reads the notifications, and so decides which subjects are opaque: the caller,
 *     unless an admin subscribed somebody else
 * @param salt a secret of this subscription, from which every node makes the same opaque ids
 */
public record WatchRequest(
    @Nullable String query,
    @Nullable String service,
    Map<String, Object> params,
    @Nullable SubjectId self,
    Caller caller,
    Caller reader,
    String salt) {}
