package dev.tendril.lifelog.subjects;

import dev.tendril.api.ApiException;
import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.history.LifelogReader;
import dev.tendril.history.segments.LoggedReading;
import dev.tendril.history.segments.ReadingFilter;
import dev.tendril.history.segments.ReadingOrder;
import dev.tendril.lifelog.subjects.ReadingRepository.Cursor;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.ItemValues;
import dev.tendril.model.KeyRole;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectId;
import dev.tendril.model.SubjectState;
import dev.tendril.model.TypeCatalog;
import dev.tendril.platform.trust.AllowRoles;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/v1/subjects/{type}")
@AllowRoles({KeyRole.PARTNER, KeyRole.DEVICE, KeyRole.AGENT})
@Tag(name = "Subjects")
final class SubjectsController {
  record CurrentState(
      String type,
      String id,
      @Schema(description = "When it was last heard. Static properties do not count.") Instant time,
      @Schema(description = "Whether it has been silent for longer than its type's 'fresh'")
          boolean stale,
      @Schema(description = "Whether it is meant to be silent") boolean outOfService,
      @Schema(implementation = Map.class) ItemValues values) {}

  private final SubjectAccessChecker access;
  private final CurrentStatePager states;
  private final ReadingRepository readings;
  private final LifelogReader log;
  private final Clock clock;

  SubjectsController(
      SubjectAccessChecker access,
      CurrentStatePager states,
      ReadingRepository readings,
      LifelogReader log,
      Clock clock) {
    this.access = access;
    this.states = states;
    this.readings = readings;
    this.log = log;
    this.clock = clock;
  }

  @Operation(summary = "List the current state of a type's subjects, subtypes included")
  @GetMapping
  Page<CurrentState> list(ApiCaller caller, @PathVariable String type, PagingParams paging) {
    TypeCatalog catalog = access.readable(caller, type);
    SizeLimitedPage<SubjectState> chunk =
        states.after(paging.after(SubjectId::parse).orElse(null), type, catalog, paging.fetch());
    return paging
        .page(chunk.rows(), chunk.full(), state -> state.subject().toString())
        .map(state -> shown(state, catalog));
  }

  @Operation(summary = "Get a subject's current state")
  @GetMapping("/{id}")
  CurrentState get(ApiCaller caller, @PathVariable String type, @PathVariable String id) {
    SubjectId subject = access.readable(caller, type, id).id();
    var state =
        log.states().of(subject).orElseThrow(() -> ApiException.missing("subject", subject));
    return shown(state, log.catalog());
  }

  @Operation(summary = "Get a subject's current state, even if its id is 'export'")
  @GetMapping("/{id}/state")
  CurrentState state(ApiCaller caller, @PathVariable String type, @PathVariable String id) {
    return get(caller, type, id);
  }

  @Operation(summary = "List a subject's readings, by time")
  @GetMapping("/{id}/readings")
  Page<StoredReading> readings(
      ApiCaller caller,
      @PathVariable String type,
      @PathVariable String id,
      ReadingTimeRange span,
      @Parameter(description = "oldest or newest first") @RequestParam(defaultValue = "oldest")
          String order,
      @Parameter(description = "Only the readings of this source") @RequestParam(required = false)
          @Nullable String source,
      AreaParams area,
      @Parameter(description = "Only this item, of the readings that have it")
          @RequestParam(required = false)
          @Nullable String item,
      @Parameter(description = "As the lifelog stood at this time") @RequestParam(required = false)
          @Nullable Instant asOf,
      PagingParams paging) {
    SubjectAccessChecker.ResolvedSubject subject = access.readable(caller, type, id);
    if (asOf != null && !caller.admin() && !subject.id().equals(caller.subject())) {
      throw ApiException.forbidden(
          "'asOf' shows erased readings, so it needs an admin key or the subject's own.");
    }
    ReadingFilter filter =
        area.narrow(span.narrow(ReadingFilter.ofSubject(subject.id())))
            .asOf(asOf)
            .order(timeOrder(order));
    if (source != null) {
      filter = filter.source(NameRules.definition("source", source));
    }
    if (item != null) {
      List<String> stored = List.of(spelling(subject.id().type(), item));
      filter = filter.havingAny(stored).items(stored);
    }
    var chunk = readings.after(paging.after(Cursor::parse).orElse(null), filter, paging.fetch());
    return paging
        .page(chunk.rows(), chunk.full(), reading -> Cursor.of(reading).toString())
        .map(StoredReading::of);
  }

  @Operation(summary = "Get one reading")
  @GetMapping("/{id}/readings/{reading}")
  StoredReading reading(
      ApiCaller caller,
      @PathVariable String type,
      @PathVariable String id,
      @PathVariable String reading) {
    LoggedReading found =
        readings.get(access.readable(caller, type, id).id(), ReadingId.parse(reading));
    if (found.erased()) {
      throw ApiException.missing("reading", reading);
    }
    return StoredReading.of(found);
  }

  private static ReadingOrder timeOrder(String name) {
    return switch (NameRules.fold(name)) {
      case "oldest" -> ReadingOrder.TIME;
      case "newest" -> ReadingOrder.NEWEST_FIRST;
      default ->
          throw new BadInputException(
              "'%s' is not an order. Use oldest or newest.".formatted(NameRules.excerpt(name)));
    };
  }

  private String spelling(String type, String item) {
    return log.catalog().type(type).stream()
        .flatMap(found -> found.seen().keySet().stream())
        .filter(item::equalsIgnoreCase)
        .findFirst()
        .orElse(item);
  }

  private CurrentState shown(SubjectState state, TypeCatalog catalog) {
    SubjectId subject = state.subject();
    Set<String> staticProperties = catalog.staticProperties(subject.type());
    return new CurrentState(
        subject.type(),
        subject.id(),
        state.shownTime(staticProperties),
        catalog.isStale(state, clock.instant()),
        state.outOfService(staticProperties),
        state.values());
  }
}
