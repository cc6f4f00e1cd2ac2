package dev.tendril.dpl.pushdown;

import dev.tendril.dpl.plan.Type;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A service's query over {@code READING}, for an agent to run. */
public record Upload(
    String service,
    int version,
    @Nullable String source,
    String query,
    Map<String, Type> parameters,
    Map<String, Object> params) {}
