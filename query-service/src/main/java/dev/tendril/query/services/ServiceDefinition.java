package dev.tendril.query.services;

import dev.tendril.dpl.DplCompiler;
import dev.tendril.dpl.SensorTaskQuery;
import dev.tendril.dpl.analysis.AnalysisContext;
import dev.tendril.dpl.analysis.StoredDefinitions;
import dev.tendril.dpl.eval.ParameterBinder;
import dev.tendril.dpl.plan.DplType;
import dev.tendril.dpl.plan.QueryPlan;
import dev.tendril.dpl.watching.DplServiceDefinition;
import dev.tendril.dpl.watching.ServiceParameter;
import dev.tendril.dpl.watching.TaskPlacement;
import dev.tendril.model.BadInputException;
import dev.tendril.model.NameRules;
import dev.tendril.model.TypeCatalog;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A service, which is a named DPL query with parameters, as its author submits it. */
record ServiceDefinition(
    @Schema(example = "Warns a worker who comes near a crane's arm") @Nullable String description,
    @Schema(
            example =
                "{\"range\": {\"type\": \"distance\", \"default\": \"100 feet\", \"max\": \"500 feet\"}}")
        @Nullable Map<String, ServiceParameter> params,
    @Schema(
            example =
                "SELECT arm.id FROM Self me, Crane_Arm arm WHERE DIFF(me.location, arm.location) < :range")
        String query,
    @Schema(description = "For a query over READING, which runs on agents")
        @Nullable TaskPlacement task) {

  private static final Pattern PARAMETER = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]{0,63}");
  private static final int MOST_PARAMETERS = 100;

  DplServiceDefinition as(String name, int version, Instant created) {
    return new DplServiceDefinition(
        name, version, created, description, params == null ? Map.of() : params, query, task);
  }

  /** Throws {@link BadInputException} if the parameters, the query or the task are invalid. */
  void check(TypeCatalog catalog, StoredDefinitions definitions) {
    DplServiceDefinition service = as("", 0, Instant.EPOCH);
    if (service.params().size() > MOST_PARAMETERS) {
      throw new BadInputException(
          "A service can have at most %d parameters.".formatted(MOST_PARAMETERS));
    }
    Set<String> names = new HashSet<>();
    service.params().forEach((name, param) -> checkParameter(name, param, names));
    if (task == null) {
      checkQuery(service, service.context(catalog).naming(definitions));
    } else {
      checkTask(service, task);
    }
  }

  private static void checkParameter(
      String name, @Nullable ServiceParameter param, Set<String> seen) {
    if (!PARAMETER.matcher(name).matches()) {
      throw new BadInputException(
          "'%s' cannot name a parameter. Use up to 64 letters, digits and _."
              .formatted(NameRules.excerpt(name)));
    }
    if (!seen.add(NameRules.fold(name))) {
      throw new BadInputException(
          "Parameter '%s' is given twice. Names ignore letter case.".formatted(name));
    }
    if (param == null) {
      throw new BadInputException("Parameter '%s' needs a type.".formatted(name));
    }
    param.check(name);
  }

  private void checkTask(DplServiceDefinition service, TaskPlacement placement) {
    NameRules.definition("source", placement.from());
    SensorTaskQuery compiled = SensorTaskQuery.compile(query, service.types());
    if (placement.into() == null) {
      if (!compiled.needsFrame()) {
        throw new BadInputException("The task needs 'into': the source that its results go to.");
      }
      return;
    }
    NameRules.definition("source", placement.into());
    if (compiled.showsFrames()) {
      throw new BadInputException(
          "Frames stay on their agent, so a task with 'into' cannot select frame. Leave 'into' out,"
              + " and execute the service with a key that has the grant 'frames'.");
    }
    for (var param : service.params().entrySet()) {
      if (param.getValue().fallback() == null) {
        throw new BadInputException(
            "Parameter '%s' needs a default: a task with 'into' runs with its defaults."
                .formatted(param.getKey()));
      }
    }
  }

  private void checkQuery(DplServiceDefinition service, AnalysisContext context) {
    if (service.types().containsValue(DplType.REGION)) {
      throw new BadInputException(
          "A region is a part of a frame, so only a service with a 'task' has one.");
    }
    QueryPlan plan = DplCompiler.oneOff(query, context);
    if (!plan.timing().equals(QueryPlan.Timing.NONE)) {
      // A query with EVERY, FOR or CLEAR AFTER must also compile as a standing query.
      DplCompiler.standing(query, context);
    }
    if (service.params().values().stream().allMatch(param -> param.fallback() != null)) {
      ParameterBinder.bind(plan, service.params(Map.of()));
    }
  }
}
