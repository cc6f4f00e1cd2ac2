package dev.tendril.platform.broker;

/**
 * A durable queue.
 *
 * @param ordered whether the broker admits one consumer at a time; otherwise consumers compete
 */
public record Queue<T>(String name, Class<T> type, boolean ordered) {}
