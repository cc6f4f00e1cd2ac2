/** Times the interfaces that no other benchmark covers, at a usual size and at ten times it. */
@NullMarked
package dev.tendril.bench.interfaces;

import org.jspecify.annotations.NullMarked;
