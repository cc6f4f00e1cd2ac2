/** What a subscription may watch and what it is shown, decided alike by the hub and by agents. */
@NullMarked
package dev.tendril.dpl.watching;

import org.jspecify.annotations.NullMarked;
