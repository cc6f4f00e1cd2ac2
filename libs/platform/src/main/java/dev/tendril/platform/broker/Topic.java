package dev.tendril.platform.broker;

/**
 * A broadcast to whichever instances listen at the moment. It may be lost, so nothing may rely on
 * it alone.
 */
public record Topic<T>(String name, Class<T> type) {}
