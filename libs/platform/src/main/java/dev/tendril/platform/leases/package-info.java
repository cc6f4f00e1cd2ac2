/** Shares out a service's units of work, such as queues or views, among its instances. */
@NullMarked
package dev.tendril.platform.leases;

import org.jspecify.annotations.NullMarked;
