package dev.tendril.query.hierarchies;

import dev.tendril.api.Page;
import dev.tendril.api.Paging;
import dev.tendril.model.Caller;
import dev.tendril.model.Catalog;
import dev.tendril.model.Invalid;
import dev.tendril.model.Names;
import dev.tendril.model.Role;
import dev.tendril.model.SubjectType;
import dev.tendril.platform.changes.ChangeLog;
import dev.tendril.web.Allow;
import dev.tendril.xpath.tree.Levels;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.Objects;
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

  record HierarchyInfo(@Schema(example = "parking") String name, String type, List<String> levels) {
    static HierarchyInfo of(Hierarchy hierarchy) {
      return new HierarchyInfo(hierarchy.name(), hierarchy.type(), hierarchy.levels().names());
    }
  }

  private final Hierarchies hierarchies;
  private final Holdings holdings;
  private final ChangeLog lifelog;

  HierarchiesController(Hierarchies hierarchies, Holdings holdings, ChangeLog lifelog) {
    this.hierarchies = hierarchies;
    this.holdings = holdings;
    this.lifelog = lifelog;
  }

  @PutMapping("/v1/hierarchies/{name}")
  @Operation(summary = "Create or replace a hierarchy")
  HierarchyInfo putHierarchy(
      @PathVariable String name, @RequestBody HierarchyDefinition definition) {
    Names.definition("hierarchy", name);
    if (definition.levels().stream().anyMatch(Objects::isNull)) {
      throw new Invalid("'levels' holds a null. Each level is a name.");
    }
    Levels levels = new Levels(definition.levels());
    SubjectType type =
        lifelog
            .catalog()
            .type(definition.type())
            .orElseThrow(
                () ->
                    new Invalid(
                        "There is no type '%s'. Create it, or a source of it, first."
                            .formatted(Names.excerpt(definition.type()))));
    Hierarchy saved = hierarchies.save(name, type.name(), levels);
    holdings.settle();
    return HierarchyInfo.of(saved);
  }

  @GetMapping("/v1/hierarchies/{name}")
  @Allow(Role.PARTNER)
  @Operation(summary = "Read a hierarchy's type and levels")
  HierarchyInfo getHierarchy(@PathVariable String name, Caller caller) {
    return HierarchyInfo.of(hierarchies.get(name, caller, lifelog.catalog()));
  }

  @GetMapping("/v1/hierarchies")
  @Allow(Role.PARTNER)
  @Operation(summary = "List the hierarchies that this key may query")
  Page<HierarchyInfo> listHierarchies(@ParameterObject Paging paging, Caller caller) {
    Catalog catalog = lifelog.catalog();
    String after = paging.after();
    return paging.page(
        hierarchies.all().stream()
            .filter(
                each -> each.name().compareTo(after) > 0 && caller.mayRead(each.type(), catalog))
            .map(HierarchyInfo::of)
            .toList(),
        HierarchyInfo::name);
  }

  @DeleteMapping("/v1/hierarchies/{name}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  @Operation(summary = "Delete a hierarchy; its subjects stay")
  void deleteHierarchy(@PathVariable String name) {
    hierarchies.delete(name);
  }
}
