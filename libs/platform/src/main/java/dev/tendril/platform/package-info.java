/**
 * The Spring wiring that all seven services share. From settings it builds a running service with a
 * migrated schema, a broker client ({@code broker}), service discovery ({@code peers}), HTTP
 * clients ({@code clients}) and JWTs ({@code trust}). Start at {@link ServiceLauncher}, then read
 * {@code broker.BrokerClient}.
 */
@NullMarked
package dev.tendril.platform;

import org.jspecify.annotations.NullMarked;
