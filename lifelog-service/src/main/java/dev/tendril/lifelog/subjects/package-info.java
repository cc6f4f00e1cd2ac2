/** Reading subjects and their readings. */
@NullMarked
package dev.tendril.lifelog.subjects;

import org.jspecify.annotations.NullMarked;
