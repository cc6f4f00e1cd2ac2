/** The messages between nodes, and the comparison of digests by which two of them merge. */
@NullMarked
package dev.tendril.dens.merge;

import org.jspecify.annotations.NullMarked;
