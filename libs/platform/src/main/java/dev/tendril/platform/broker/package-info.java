/** Events between services, over Spring Cloud Stream's Rabbit binder. */
@NullMarked
package dev.tendril.platform.broker;

import org.jspecify.annotations.NullMarked;
