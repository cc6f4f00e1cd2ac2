/** The lifelog's copy of the sources. */
@NullMarked
package dev.tendril.lifelog.sources;

import org.jspecify.annotations.NullMarked;
