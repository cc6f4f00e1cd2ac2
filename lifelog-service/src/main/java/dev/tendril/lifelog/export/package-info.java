/** The lifelog as files, streamed. */
@NullMarked
package dev.tendril.lifelog.export;

import org.jspecify.annotations.NullMarked;
