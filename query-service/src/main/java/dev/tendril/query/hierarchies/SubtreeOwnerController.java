package dev.tendril.query.hierarchies;

import static dev.tendril.api.ApiException.conflict;

import dev.tendril.api.ApiException;
import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.model.BadInputException;
import dev.tendril.model.JsonMappers;
import dev.tendril.model.NameRules;
import dev.tendril.platform.ConditionPoller;
import dev.tendril.xpath.balancing.OwnerChoice;
import dev.tendril.xpath.balancing.SubtreeClaim;
import dev.tendril.xpath.gathering.HierarchyDnsNames;
import dev.tendril.xpath.gathering.SubtreeMap;
import dev.tendril.xpath.tree.HierarchyPath;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.enums.ParameterIn;
import io.swagger.v3.oas.annotations.media.ArraySchema;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Hierarchies")
class SubtreeOwnerController {
  private static final Duration MOVE_TIMEOUT = Duration.ofSeconds(30);
  private static final int MOST_SUBTREES = 1_000;

  record SubtreeMove(
      @Schema(
              description = "The ids that lead to the subtree",
              example = "[\"Pittsburgh\", \"Oakland\"]")
          List<String> ids,
      @Schema(description = "The id of a query instance, from GET /v1/instances")
          String instance) {}

  record SubtreeOwner(
      List<String> ids,
      @Schema(example = "/city[@id='Pittsburgh']") String path,
      @Schema(example = "pittsburgh.parking.tendril.internal") String name,
      String instance,
      @Nullable String movingTo,
      @Schema(description = "Whether an admin chose the owner") boolean pinned,
      @Schema(description = "'load' and 'size' are the hub's reasons for a move")
          OwnerChoice chosenBy,
      @Schema(description = "When its last move began") @Nullable Instant moved) {

    static SubtreeOwner of(StoredHierarchy hierarchy, SubtreeClaim claim) {
      return new SubtreeOwner(
          claim.place().ids(),
          hierarchy.levels().path(claim.place()),
          HierarchyDnsNames.of(hierarchy.name(), claim.place()),
          claim.owner(),
          claim.heir(),
          claim.chosenBy() == OwnerChoice.ADMIN,
          claim.chosenBy(),
          claim.moved());
    }
  }

  private final HierarchyRepository hierarchies;
  private final SubtreeOwnership ownership;
  private final QueryInstanceClient instances;

  SubtreeOwnerController(
      HierarchyRepository hierarchies, SubtreeOwnership ownership, QueryInstanceClient instances) {
    this.hierarchies = hierarchies;
    this.ownership = ownership;
    this.instances = instances;
  }

  @GetMapping("/v1/hierarchies/{name}/owners")
  @Operation(summary = "List who owns which subtree, in document order")
  Page<SubtreeOwner> listOwners(@PathVariable String name, @ParameterObject PagingParams paging) {
    StoredHierarchy hierarchy = hierarchies.get(name);
    Optional<HierarchyPath> after =
        paging.after(key -> JsonMappers.TEXT.readValue(key, HierarchyPath.class));
    return paging.page(
        ownership.claims(hierarchy).places().values().stream()
            .filter(claim -> after.isEmpty() || claim.place().compareTo(after.get()) > 0)
            .sorted(Comparator.comparing(SubtreeClaim::place))
            .map(claim -> SubtreeOwner.of(hierarchy, claim))
            .toList(),
        owner -> JsonMappers.TEXT.writeValueAsString(owner.ids()));
  }

  @PutMapping("/v1/hierarchies/{name}/owners")
  @Operation(
      summary = "Move a subtree to an instance, while queries run; 202 if it is still loading")
  ResponseEntity<SubtreeOwner> moveSubtree(
      @PathVariable String name, @RequestBody SubtreeMove move) {
    StoredHierarchy hierarchy = hierarchies.get(name);
    HierarchyPath place = subtree(hierarchy, move.ids());
    // The caller may have seen the target as ready on another instance a moment earlier.
    if (!ConditionPoller.await(
        Duration.ofSeconds(2), () -> instances.ready().contains(move.instance()))) {
      throw new BadInputException(
          "'%s' is not a ready query instance. GET /v1/instances lists them."
              .formatted(NameRules.excerpt(move.instance())));
    }
    Set<HierarchyPath> claimed = ownership.claims(hierarchy).places().keySet();
    if (claimed.size() >= MOST_SUBTREES && !claimed.contains(place)) {
      throw conflict("A hierarchy has at most 1,000 owned subtrees. Delete one first.");
    }
    SubtreeClaim claim = move(hierarchy, place, move.instance());
    return ResponseEntity.status(claim.heir() == null ? HttpStatus.OK : HttpStatus.ACCEPTED)
        .body(SubtreeOwner.of(hierarchy, claim));
  }

  @DeleteMapping("/v1/hierarchies/{name}/owners")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  @Operation(
      summary = "Give a subtree back to the owner of its parent, or with no id, unpin the top")
  @Parameter(
      name = "id",
      in = ParameterIn.QUERY,
      description = "The ids that lead to the subtree",
      array = @ArraySchema(schema = @Schema(example = "Pittsburgh")))
  void mergeSubtree(@PathVariable String name, HttpServletRequest request) {
    StoredHierarchy hierarchy = hierarchies.get(name);
    // Read by hand, because Spring would split a single id at its commas.
    String[] ids = request.getParameterValues("id");
    if (ids == null) {
      ownership.unpinRoot(hierarchy);
      return;
    }
    HierarchyPath place = HierarchyPath.of(ids);
    SubtreeMap<SubtreeClaim> claims = ownership.claims(hierarchy);
    if (!claims.places().containsKey(place)) {
      throw ApiException.missing("owned subtree", String.join("/", ids));
    }
    if (move(hierarchy, place, claims.at(place.parent()).owner()).heir() != null) {
      throw conflict("The parent's owner is still loading the subtree. Try again later.");
    }
    ownership.deleteClaim(hierarchy, place);
  }

  /** Starts a move, and returns the claim once the move completes or the wait times out. */
  private SubtreeClaim move(StoredHierarchy hierarchy, HierarchyPath place, String instance) {
    ownership.assign(hierarchy, place, instance);
    ConditionPoller.await(MOVE_TIMEOUT, () -> ownership.claims(hierarchy).at(place).heir() == null);
    SubtreeClaim claim = ownership.claims(hierarchy).at(place);
    if (!claim.isHeldBy(instance)) {
      throw conflict(
          "The instance has gone or has no memory for the subtree, or it was moved again meanwhile.");
    }
    return claim;
  }

  private static HierarchyPath subtree(StoredHierarchy hierarchy, List<String> ids) {
    int deepest = hierarchy.levels().depth() - 1;
    if (ids.size() > deepest) {
      throw new BadInputException(
          "'ids' takes up to %d ids as text: one for each level above the subjects."
              .formatted(deepest));
    }
    HierarchyPath place = new HierarchyPath(ids);
    if (!place.isOwnable()) {
      throw new BadInputException(
          "'ids' are longer than 2,000 bytes in all. Move a subtree higher up.");
    }
    return place;
  }
}
