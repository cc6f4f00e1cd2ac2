/** From the accepted queues into the lifelog. */
@NullMarked
package dev.tendril.lifelog.intake;

import org.jspecify.annotations.NullMarked;
