/** Stores each reading once, keeps its history, and publishes every change. */
@NullMarked
package dev.tendril.lifelog;

import org.jspecify.annotations.NullMarked;
