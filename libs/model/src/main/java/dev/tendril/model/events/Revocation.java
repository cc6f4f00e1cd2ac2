package dev.tendril.model.events;

/**
 * A key no longer works.
 *
 * @param owner the owner that the key acted for
 * @param last whether that owner has no key left
 */
public record Revocation(String keyId, String owner, boolean last) {}
