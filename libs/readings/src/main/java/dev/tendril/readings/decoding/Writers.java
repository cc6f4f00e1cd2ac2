package dev.tendril.readings.decoding;

import dev.tendril.api.Problem;
import dev.tendril.model.Caller;
import dev.tendril.model.Names;
import dev.tendril.model.Role;
import dev.tendril.model.Source;
import dev.tendril.model.SubjectId;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Who may write what. An agent applies these rules, and the hub again to what it relays. */
public final class Writers {
  private Writers() {}

  /** The source, if the caller may write to it. One that may not is not told whether it exists. */
  public static Source writable(String name, Caller caller, Function<String, Source> sources) {
    if (caller.role() != Role.SERVICE && !caller.mayWrite(name)) {
      throw Problem.forbidden(
          "This key may not write to source '%s'.".formatted(Names.excerpt(name)));
    }
    Source source = sources.apply(name);
    SubjectId own = caller.subject();
    if (own != null && !caller.admin() && !own.type().equalsIgnoreCase(source.type())) {
      throw Problem.forbidden(
          "This key writes only as %s, and source '%s' is for subjects of type %s."
              .formatted(own, name, source.type()));
    }
    return source;
  }

  /** The bare id of the only subject that the caller may write, if there is one. */
  public static @Nullable String ownSubject(Caller caller) {
    SubjectId own = caller.subject();
    return own == null || caller.admin() ? null : own.id();
  }
}
