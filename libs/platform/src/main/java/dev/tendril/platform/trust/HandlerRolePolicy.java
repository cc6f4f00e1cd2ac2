package dev.tendril.platform.trust;

import dev.tendril.model.KeyRole;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.springframework.security.authorization.AuthorityAuthorizationManager;
import org.springframework.security.core.Authentication;
import org.springframework.web.method.HandlerMethod;

/**
 * Restricts each handler to admins, unless its {@link AllowRoles} says otherwise. Spring's method
 * security would need a proxy for each controller, and allows a method that has no annotation.
 */
public final class HandlerRolePolicy {
  private static final Map<Object, AuthorityAuthorizationManager<Object>> MANAGERS =
      new ConcurrentHashMap<>();

  private HandlerRolePolicy() {}

  /** Services always pass, because {@link PathAccessPolicy} keeps them to internal routes. */
  public static boolean allows(Authentication authentication, Object handler) {
    // Controllers that inherit one method may each allow other roles.
    Object key =
        handler instanceof HandlerMethod method
            ? List.of(method.getBeanType(), method.getMethod())
            : handler.getClass();
    return MANAGERS
        .computeIfAbsent(key, unused -> managerOf(handler))
        .authorize(() -> authentication, handler)
        .isGranted();
  }

  private static AuthorityAuthorizationManager<Object> managerOf(Object handler) {
    Stream<KeyRole> roles = Stream.concat(rolesOf(handler), Stream.of(KeyRole.SERVICE));
    return AuthorityAuthorizationManager.hasAnyRole(
        roles.map(KeyRole::name).toArray(String[]::new));
  }

  public static Stream<KeyRole> rolesOf(Object handler) {
    AllowRoles allow = null;
    if (handler instanceof HandlerMethod method) {
      AllowRoles own = method.getMethodAnnotation(AllowRoles.class);
      allow = own != null ? own : method.getBeanType().getAnnotation(AllowRoles.class);
    }
    Stream<KeyRole> admin = Stream.of(KeyRole.ADMIN);
    if (allow == null) {
      return admin;
    }
    Stream<KeyRole> listed = Arrays.stream(allow.value());
    return allow.admin() ? Stream.concat(admin, listed).distinct() : listed;
  }
}
