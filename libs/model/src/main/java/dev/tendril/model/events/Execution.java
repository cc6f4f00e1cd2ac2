package dev.tendril.model.events;

import dev.tendril.model.Caller;
import dev.tendril.model.SubjectId;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A request to run a service once, and to report its result to the reception. */
public record Execution(
    String reception,
    String service,
    Map<String, Object> params,
    Caller caller,
    @Nullable SubjectId self) {}
