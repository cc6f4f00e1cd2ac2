/** What keeps the parts going: their life cycle, their periodic work, and how they are doing. */
@NullMarked
package dev.tendril.agent.running;

import org.jspecify.annotations.NullMarked;
