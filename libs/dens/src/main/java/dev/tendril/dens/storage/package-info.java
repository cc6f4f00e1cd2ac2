/** What an inbox keeps when its subscriber is away. Plain Java, for any mediator to use. */
@NullMarked
package dev.tendril.dens.storage;

import org.jspecify.annotations.NullMarked;
