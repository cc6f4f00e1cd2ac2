package dev.tendril.query.services;

/** Published synchronously when a service (a named query) is saved or deleted. */
public record DplServiceChangedEvent(String name) {}
