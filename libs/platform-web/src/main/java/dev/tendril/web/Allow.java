package dev.tendril.web;

import dev.tendril.model.Role;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Opens a route, or all of a controller's, to roles besides admin. The handler then checks the
 * caller's grants; it gets the {@code Caller} by declaring a parameter of that type.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Allow {
  Role[] value();
}
