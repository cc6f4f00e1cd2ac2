/** The program that runs beside sensors: its command line, and the list of its parts. */
@NullMarked
package dev.tendril.agent;

import org.jspecify.annotations.NullMarked;
