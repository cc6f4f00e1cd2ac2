package dev.tendril.gateway.keys;

import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.KeyRole;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectId;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The name, role and grants requested for a new API key. */
record KeyRequest(
    @Schema(example = "Alice's phone") String name,
    @Schema(
            type = "string",
            allowableValues = {"admin", "partner", "device", "issuer", "agent", "monitor"})
        KeyRole role,
    @Schema(type = "string", example = "Worker/alice") @Nullable SubjectId subject,
    @Nullable String site,
    @Schema(description = "The sources that it may write to") @Nullable List<String> sources,
    @Schema(description = "The types that a partner may read") @Nullable List<String> types,
    @Schema(description = "The services that it may execute and subscribe to")
        @Nullable List<String> services,
    @Schema(description = "Whether it may correct, erase and purge its subject") boolean manageSelf,
    @Schema(description = "The sources whose camera frames a partner may ask for")
        @Nullable List<String> frames) {

  /** The most names in one list of grants. Every forwarded call carries the grants in a header. */
  private static final int MOST_GRANTS = 200;

  ApiCaller holder(String id) {
    if (role == KeyRole.SERVICE) {
      throw new BadInputException(
          "'service' is not a role. Use admin, partner, device, issuer, agent or monitor.");
    }
    if (manageSelf && subject == null && role != KeyRole.ISSUER) {
      throw new BadInputException("'manageSelf' needs a 'subject' to manage.");
    }
    // A subject's keys share query results, so camera frames granted to one would leak to all.
    if (frames != null && !frames.isEmpty() && (role != KeyRole.PARTNER || subject != null)) {
      throw new BadInputException("'frames' is for a partner's key without a 'subject'.");
    }
    if (role == KeyRole.MONITOR && hasGrants()) {
      throw new BadInputException(
          "A monitor key reads only metrics and health. Give it just a 'name'.");
    }
    return new ApiCaller(
        id,
        NameRules.label("A key's name", name),
        role,
        subject,
        site == null ? null : NameRules.definition("site", site),
        grants("sources", sources, source -> NameRules.definition("source", source)),
        grants("types", types, NameRules::type),
        grants("services", services, service -> NameRules.definition("service", service)),
        manageSelf,
        grants("frames", frames, source -> NameRules.definition("source", source)));
  }

  private boolean hasGrants() {
    return subject != null
        || site != null
        || Stream.of(sources, types, services).anyMatch(names -> names != null && !names.isEmpty());
  }

  private static List<String> grants(
      String field, @Nullable List<String> names, UnaryOperator<String> check) {
    if (names == null) {
      return List.of();
    }
    if (names.size() > MOST_GRANTS) {
      throw new BadInputException("'%s' has more than %d names.".formatted(field, MOST_GRANTS));
    }
    return names.stream().map(check).distinct().toList();
  }
}
