/** The one way to change the lifelog: a numbered transaction. */
@NullMarked
package dev.tendril.lifelog.journal;

import org.jspecify.annotations.NullMarked;
