package dev.tendril.model;

import java.time.Instant;

/**
 * What was known of one subject at one time.
 *
 * @param subject the bare id; the source gives the type
 * @param identity a hash of the source and the client's id, or else the values as sent. With the
 *     subject and the time it tells a resent reading from a new one, whatever an algorithm does.
 */
public record Reading(String subject, Instant time, long identity, Items values) {}
