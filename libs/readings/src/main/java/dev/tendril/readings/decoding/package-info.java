/**
 * What every format shares: the body as text, the request's options, times, and the checks that
 * make a draft a reading.
 */
@NullMarked
package dev.tendril.readings.decoding;

import org.jspecify.annotations.NullMarked;
