package dev.tendril.dpl.analysis;

import dev.tendril.dpl.eval.Arguments;
import dev.tendril.dpl.plan.Type;
import dev.tendril.dpl.syntax.Word;
import dev.tendril.model.Caller;
import dev.tendril.model.Catalog;
import dev.tendril.model.Invalid;
import dev.tendril.model.SubjectType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that a query's names can refer to.
 *
 * @param self the type of Self, if it is known; otherwise Self may have any property
 * @param parameters their types, by name
 * @param guessed whether those types were guessed from values, so that a query may overrule them
 * @param reader whose grants limit the types; null for no limit
 */
public record Context(
    Catalog catalog,
    @Nullable String self,
    Map<String, Type> parameters,
    boolean guessed,
    @Nullable Caller reader) {

  /** Every type, no parameters, and a Self of unknown type. */
  public static Context of(Catalog catalog) {
    return new Context(catalog, null, Map.of(), false, null);
  }

  public Context withSelf(@Nullable String type) {
    return new Context(catalog, type, parameters, guessed, reader);
  }

  /** With the parameters that a service declares. */
  public Context declaring(Map<String, Type> types) {
    return new Context(catalog, self, types, false, reader);
  }

  /** With the {@code params} of a request, which are JSON and have no declared types. */
  public Context given(Map<String, ? extends @Nullable Object> params) {
    Map<String, Type> types = new LinkedHashMap<>();
    params.forEach((name, value) -> types.put(name, Arguments.guess(value)));
    return new Context(catalog, self, types, true, reader);
  }

  public Context readBy(Caller caller) {
    return new Context(catalog, self, parameters, guessed, caller);
  }

  List<String> readableTypes() {
    return catalog.types().stream()
        .map(SubjectType::name)
        .filter(type -> reader == null || reader.mayRead(type, catalog))
        .toList();
  }

  /** To a caller with limited grants, a hidden type and a missing one look the same. */
  Invalid noSuchType(String message, String hint, Word name) {
    if (reader == null || reader.admin() || !hint.isEmpty()) {
      return name.at().error(message + hint);
    }
    return new Denied(name);
  }
}
