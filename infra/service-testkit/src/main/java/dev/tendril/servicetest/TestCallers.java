package dev.tendril.servicetest;

import dev.tendril.model.ApiCaller;
import dev.tendril.model.KeyRole;
import dev.tendril.model.SubjectId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds API callers with the permissions that tests usually need. */
public final class TestCallers {
  public static final ApiCaller ADMIN = caller(KeyRole.ADMIN, null, List.of(), List.of());

  private TestCallers() {}

  /** A caller that may upload only this subject's readings, to these sources (named inputs). */
  public static ApiCaller device(SubjectId subject, String... sources) {
    return caller(KeyRole.DEVICE, subject, List.of(sources), List.of());
  }

  /** A caller that may read subjects of these types. */
  public static ApiCaller partner(String... types) {
    return caller(KeyRole.PARTNER, null, List.of(), List.of(types));
  }

  private static ApiCaller caller(
      KeyRole role, @Nullable SubjectId subject, List<String> sources, List<String> types) {
    String name = role.toString();
    return new ApiCaller(name, name, role, subject, null, sources, types, List.of(), false);
  }
}
