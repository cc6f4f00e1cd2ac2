/** Signed calls to users' own servers, for the services that import {@link Webhooks}. */
@NullMarked
package dev.tendril.web.webhooks;

import org.jspecify.annotations.NullMarked;
