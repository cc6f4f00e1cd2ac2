/** Gives tests a real database and broker. */
@NullMarked
package dev.tendril.testkit;

import org.jspecify.annotations.NullMarked;
