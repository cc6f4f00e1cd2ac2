/** The hosts that admins allow webhooks to call. */
@NullMarked
package dev.tendril.view.hosts;

import org.jspecify.annotations.NullMarked;
