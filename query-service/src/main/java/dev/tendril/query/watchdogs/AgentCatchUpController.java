package dev.tendril.query.watchdogs;

import static java.util.Objects.requireNonNullElse;

import dev.tendril.api.Page;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.state.CurrentStates;
import dev.tendril.history.state.StoredSubject;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.ItemValues;
import dev.tendril.model.KeyRole;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.platform.clients.GatewayServiceClient;
import dev.tendril.platform.trust.AllowRoles;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** Gives an agent the hub's newer values of its site's subjects, so its warnings are not stale. */
@RestController
@Tag(name = "Sites")
final class AgentCatchUpController {
  record Missed(
      @Schema(description = "By subject, the time of the newest reading that the agent has")
          @Nullable Map<String, Instant> subjects,
      @Schema(description = "By subject and item, the time of the value that the agent has")
          @Nullable Map<String, Map<String, Instant>> items) {}

  /** {@code relayed} is true if the subject's newest reading came through an agent of any site. */
  private record FoundSubject(SubjectState state, boolean relayed, boolean ofSite) {}

  private final CurrentStates states;
  private final GatewayServiceClient gateway;

  AgentCatchUpController(LifelogReader lifelog, GatewayServiceClient gateway) {
    this.states = lifelog.states();
    this.gateway = gateway;
  }

  @PostMapping("/v1/agents/sightings")
  @AllowRoles(KeyRole.AGENT)
  @Operation(summary = "Get what the hub has heard of the site's subjects since the agent did")
  Page<SubjectState> sightings(ApiCaller caller, @RequestBody Missed missed) {
    Map<SubjectId, Instant> subjects = bySubject(missed.subjects());
    Map<SubjectId, Map<String, Instant>> items = bySubject(missed.items());
    List<FoundSubject> moved = new ArrayList<>(find(caller, subjects.keySet()));
    moved.removeIf(
        each ->
            each.relayed() || !isNewer(each.state().time(), subjects.get(each.state().subject())));
    List<SubjectState> answer = new ArrayList<>(permitted(caller, moved));
    for (SubjectState state : permitted(caller, find(caller, items.keySet()))) {
      answer.add(newerItems(state, requireNonNullElse(items.get(state.subject()), Map.of())));
    }
    return new Page<>(answer, null);
  }

  private static <T> Map<SubjectId, T> bySubject(@Nullable Map<String, T> given) {
    Map<SubjectId, T> parsed = new HashMap<>();
    for (var entry : requireNonNullElse(given, Map.<String, T>of()).entrySet()) {
      parsed.put(SubjectId.parse(entry.getKey()), entry.getValue());
    }
    return parsed;
  }

  private List<FoundSubject> find(ApiCaller caller, Set<SubjectId> asked) {
    List<FoundSubject> found = new ArrayList<>();
    for (StoredSubject subject : states.findEach(asked)) {
      if (subject.state() != null) {
        boolean relayed = subject.custody() != null && subject.custody().evaluated() != null;
        found.add(new FoundSubject(subject.state(), relayed, caller.home().equals(subject.site())));
      }
    }
    return found;
  }

  /**
   * Keeps the subjects that report through the site or have a key there. An agent's own claim to
   * have seen a subject is not trusted, since that would let it track anybody.
   */
  private List<SubjectState> permitted(ApiCaller caller, List<FoundSubject> found) {
    if (found.stream().allMatch(FoundSubject::ofSite)) {
      return found.stream().map(FoundSubject::state).toList();
    }
    String site = caller.site();
    List<ApiCaller> keys = site == null ? List.of(caller) : gateway.keysOfSite(site);
    Set<SubjectId> keyed =
        keys.stream().map(ApiCaller::subject).filter(Objects::nonNull).collect(Collectors.toSet());
    return found.stream()
        .filter(each -> each.ofSite() || keyed.contains(each.state().subject()))
        .map(FoundSubject::state)
        .toList();
  }

  /** The values newer than the agent's. An empty result tells the agent that it is up to date. */
  private static SubjectState newerItems(SubjectState state, Map<String, Instant> known) {
    Map<String, Object> values = new HashMap<>();
    Map<String, Instant> times = new HashMap<>();
    known.forEach(
        (item, time) -> {
          String name = state.values().spelling(item);
          if (name != null && isNewer(state.timeOf(name), time)) {
            values.put(name, Objects.requireNonNull(state.values().get(name)));
            times.put(name, state.timeOf(name));
          }
        });
    return new SubjectState(
        state.subject(), state.time(), state.received(), new ItemValues(values), times);
  }

  private static boolean isNewer(Instant time, @Nullable Instant known) {
    return known == null || time.isAfter(known);
  }
}
