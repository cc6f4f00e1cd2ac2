/** Current state: the saved rows of subjects, plus the changes logged since they were saved. */
@NullMarked
package dev.tendril.history.state;

import org.jspecify.annotations.NullMarked;
