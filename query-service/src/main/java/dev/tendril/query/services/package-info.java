/** Keeps services: named, versioned queries with typed and bounded parameters. */
@NullMarked
package dev.tendril.query.services;

import org.jspecify.annotations.NullMarked;
