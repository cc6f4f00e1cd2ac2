package dev.tendril.query.services;

/** A service has a new version, or was deleted. Listeners have run before the call returns. */
public record ServiceChanged(String name) {}
