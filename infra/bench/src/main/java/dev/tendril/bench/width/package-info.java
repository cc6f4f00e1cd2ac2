/** Measures a hub with many rules, streams, sources or subjects against one with few. */
@NullMarked
package dev.tendril.bench.width;

import org.jspecify.annotations.NullMarked;
