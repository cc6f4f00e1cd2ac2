/** Reads frames from cameras, runs the hub's queries on them, and archives them. */
@NullMarked
package dev.tendril.agent.camera;

import org.jspecify.annotations.NullMarked;
