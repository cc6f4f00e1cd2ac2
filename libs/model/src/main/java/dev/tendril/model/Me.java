package dev.tendril.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the holder of a key is told of itself, by the hub and by agents.
 *
 * @param agents the URLs of its site's agents
 * @param hub given by an agent: the URL at which it reaches the hub
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Me(
    String id,
    String name,
    Role role,
    @Nullable String subject,
    @Nullable String site,
    List<String> sources,
    List<String> types,
    List<String> services,
    boolean manageSelf,
    List<String> agents,
    @Nullable String hub) {

  public static Me of(Caller caller, List<String> agents, @Nullable String hub) {
    return new Me(
        caller.id(),
        caller.name(),
        caller.role(),
        caller.subject() == null ? null : caller.subject().toString(),
        caller.site(),
        caller.sources(),
        caller.types(),
        caller.services(),
        caller.manageSelf(),
        agents,
        hub);
  }
}
