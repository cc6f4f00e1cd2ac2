package dev.tendril.dpl.pushdown;

import dev.tendril.dpl.plan.Type;
import java.util.Map;

/**
 * A service's query over {@code READING}, for an agent to run.
 *
 * @param orders what to run it on, and where its results go
 */
public record Upload(
    String service,
    int version,
    Map<String, String> orders,
    String query,
    Map<String, Type> parameters,
    Map<String, Object> params) {}
