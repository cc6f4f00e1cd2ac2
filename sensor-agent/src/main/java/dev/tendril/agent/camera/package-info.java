/** Takes frames from cameras, shows them to the tasks, and keeps an archive of them. */
@NullMarked
package dev.tendril.agent.camera;

import org.jspecify.annotations.NullMarked;
