package dev.tendril.query.hierarchies;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.api.Page;
import dev.tendril.api.PagingParams;
import dev.tendril.history.LifelogReader;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.BadInputException;
import dev.tendril.model.KeyRole;
import dev.tendril.model.NameRules;
import dev.tendril.model.SubjectType;
import dev.tendril.model.TypeCatalog;
import dev.tendril.platform.persistence.LockedTransactions;
import dev.tendril.platform.trust.AllowRoles;
import dev.tendril.xpath.tree.HierarchyLevels;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Hierarchies")
class HierarchiesController {
  record HierarchyDefinition(
      @Schema(example = "ParkingSpace") String type,
      @Schema(
              description = "Items from the top down, and last a name for the subjects",
              example = "[\"city\", \"block\", \"parkingSpace\"]")
          List<String> levels) {}

  record HierarchyInfo(
      @Schema(example = "parking") String name,
      String type,
      List<String> levels,
      @Schema(description = "Why it cannot be queried, in whole or in part; absent if it can")
          @JsonInclude(JsonInclude.Include.NON_NULL)
          @Nullable String suspended) {}

  private static final String LOCK = "hierarchies";

  private final HierarchyRepository hierarchies;
  private final LockedTransactions transactions;
  private final SubtreeOwnership ownership;
  private final OwnedSubtreeCache subtrees;
  private final LifelogReader lifelog;

  HierarchiesController(
      HierarchyRepository hierarchies,
      LockedTransactions transactions,
      SubtreeOwnership ownership,
      OwnedSubtreeCache subtrees,
      LifelogReader lifelog) {
    this.hierarchies = hierarchies;
    this.transactions = transactions;
    this.ownership = ownership;
    this.subtrees = subtrees;
    this.lifelog = lifelog;
  }

  @PutMapping("/v1/hierarchies/{name}")
  @Operation(summary = "Create or replace a hierarchy")
  HierarchyInfo putHierarchy(
      @PathVariable String name, @RequestBody HierarchyDefinition definition) {
    NameRules.definition("hierarchy", name);

    HierarchyLevels levels = new HierarchyLevels(definition.levels());
    SubjectType type = lifelog.catalog().type(definition.type()).orElse(null);
    if (type == null) {
      throw new BadInputException(
          "There is no type '%s'. Create it, or a source of it, first."
              .formatted(NameRules.excerpt(definition.type())));
    }
    StoredHierarchy saved = transactions.call(LOCK, () -> save(name, type.name(), levels));
    subtrees.syncWithClaims();
    return info(saved);
  }

  @GetMapping("/v1/hierarchies/{name}")
  @AllowRoles(KeyRole.PARTNER)
  @Operation(summary = "Read a hierarchy's type and levels")
  HierarchyInfo getHierarchy(@PathVariable String name, ApiCaller caller) {
    return info(hierarchies.get(name, caller, lifelog.catalog()));
  }

  @GetMapping("/v1/hierarchies")
  @AllowRoles(KeyRole.PARTNER)
  @Operation(summary = "List the hierarchies that this key may query")
  Page<HierarchyInfo> listHierarchies(@ParameterObject PagingParams paging, ApiCaller caller) {
    TypeCatalog catalog = lifelog.catalog();
    String after = paging.after();
    return paging.page(
        hierarchies.findByOrderByName().stream()
            .filter(
                each -> each.name().compareTo(after) > 0 && caller.mayRead(each.type(), catalog))
            .map(this::info)
            .toList(),
        HierarchyInfo::name);
  }

  @DeleteMapping("/v1/hierarchies/{name}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  @Operation(summary = "Delete a hierarchy; its subjects stay")
  void deleteHierarchy(@PathVariable String name) {
    transactions.run(LOCK, () -> hierarchies.delete(hierarchies.get(name)));
  }

  private HierarchyInfo info(StoredHierarchy hierarchy) {
    String suspended = ownership.suspension(hierarchy).orElse(null);
    return new HierarchyInfo(
        hierarchy.name(), hierarchy.type(), hierarchy.levels().names(), suspended);
  }

  /** Saving an unchanged definition does nothing, so a configuration file can be applied again. */
  private StoredHierarchy save(String name, String type, HierarchyLevels levels) {
    Optional<StoredHierarchy> old = hierarchies.findByName(name);
    if (old.isPresent() && old.get().hasDefinition(type, levels)) {
      return old.get();
    }
    old.ifPresent(hierarchies::delete);
    // Frees the name, since Hibernate would otherwise insert before it deletes.
    hierarchies.flush();
    StoredHierarchy saved = hierarchies.saveAndFlush(new StoredHierarchy(name, type, levels));
    ownership.claimRoot(saved);
    return saved;
  }
}
