package dev.tendril.dpl.analysis;

import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.syntax.Identifier;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The types and parameters that the names in a query can refer to.
 *
 * @param self the type of Self; if null, Self may have any property
 * @param parameters the type of each parameter, by name
 * @param guessed whether those types were guessed from values, so that a query may override them
 * @param reader the caller whose grants limit the readable types; null for no limit
 * @param definitions null if there is no view or service to name
 */
public record AnalysisContext(
    TypeCatalog catalog,
    @Nullable String self,
    Map<String, DplType> parameters,
    boolean guessed,
    @Nullable ApiCaller reader,
    @Nullable StoredDefinitions definitions) {

  /** A context with all types readable, no parameters, and Self (the caller) of unknown type. */
  public static AnalysisContext of(TypeCatalog catalog) {
    return new AnalysisContext(catalog, null, Map.of(), false, null, null);
  }

  public AnalysisContext withSelf(@Nullable String type) {
    return new AnalysisContext(catalog, type, parameters, guessed, reader, definitions);
  }

  /** Returns a copy with the parameter types that a named query declares. */
  public AnalysisContext declaring(Map<String, DplType> types) {
    return new AnalysisContext(catalog, self, types, false, reader, definitions);
  }

  /** Returns a copy with parameter types guessed from a request's JSON values. */
  public AnalysisContext given(Map<String, ? extends @Nullable Object> params) {
    Map<String, DplType> types = new LinkedHashMap<>();
    params.forEach((name, value) -> types.put(name, ParameterBinder.guess(value)));
    return new AnalysisContext(catalog, self, types, true, reader, definitions);
  }

  public AnalysisContext readBy(ApiCaller caller) {
    return new AnalysisContext(catalog, self, parameters, guessed, caller, definitions);
  }

  public AnalysisContext naming(StoredDefinitions stored) {
    return new AnalysisContext(catalog, self, parameters, guessed, reader, stored);
  }

  List<String> readableTypes() {
    var names = catalog.types().stream().map(SubjectType::name);
    return names.filter(type -> reader == null || reader.mayRead(type, catalog)).toList();
  }

  /** The error for an unknown type. A non-admin cannot tell a hidden type from a missing one. */
  BadInputException noSuchType(String message, String hint, Identifier name) {
    if (reader == null || reader.admin() || !hint.isEmpty()) {
      return name.error(message + hint);
    }
    return new TypeDeniedException(name);
  }
}
