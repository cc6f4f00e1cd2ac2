package dev.tendril.dens.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the reader of an inbox needs to know before she may trust silence.
 *
 * @param unreachable the publishers that are out of reach, if any are
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Status(
    State state,
    @Nullable String reason,
    long removed,
    boolean stalled,
    @Nullable List<String> unreachable) {}
