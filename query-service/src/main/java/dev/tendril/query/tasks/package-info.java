/** Plans what agents do for the watchdogs, and keeps each agent told. */
@NullMarked
package dev.tendril.query.tasks;

import org.jspecify.annotations.NullMarked;
