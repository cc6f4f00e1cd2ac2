/** One OpenAPI document, made of the seven services' own. */
@NullMarked
package dev.tendril.gateway.openapi;

import org.jspecify.annotations.NullMarked;
