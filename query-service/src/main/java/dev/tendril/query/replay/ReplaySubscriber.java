package dev.tendril.query.replay;

import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.model.SubjectId;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A subscription in a replay. Those of one replay must be able to run on one engine. */
public record ReplaySubscriber(
    String id, QueryPlan plan, @Nullable SubjectId self, Map<String, Object> params) {}
