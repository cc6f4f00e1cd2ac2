/** Searches the archives of frames when the hub asks. */
@NullMarked
package dev.tendril.agent.witness;

import org.jspecify.annotations.NullMarked;
