package dev.tendril.query.late;

import dev.tendril.query.replay.ReplaySubscriber;

/** An active subscription, which has been watched since the change numbered {@code start}. */
public record LateSubscriber(ReplaySubscriber subscriber, long start) {}
