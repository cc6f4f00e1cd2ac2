package dev.tendril.gateway.console;

import dev.tendril.api.Bodies;
import dev.tendril.api.Problem;
import dev.tendril.gateway.keys.KeyCheck;
import dev.tendril.model.Caller;
import dev.tendril.model.Role;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Console")
final class MapSettingsController {
  private final MapSettings settings;

  MapSettingsController(MapSettings settings) {
    this.settings = settings;
  }

  @Operation(summary = "Get the tile server of the console's map, which is null until one is set")
  @GetMapping("/v1/map")
  MapSettings.Choice getMapSettings(@RequestAttribute(KeyCheck.CALLER) Caller caller) {
    if (!caller.admin() && (caller.role() != Role.PARTNER || caller.types().isEmpty())) {
      throw Problem.forbidden("This call needs an admin key, or a partner's that may read a type.");
    }
    return settings.current().join();
  }

  @Operation(summary = "Set the tile server of the console's map, or turn it off with null")
  @PutMapping("/v1/map")
  MapSettings.Choice putMapSettings(
      @RequestAttribute(KeyCheck.CALLER) Caller caller, @RequestBody MapSettings.Choice choice) {
    KeyCheck.requireAdmin(caller);
    TileServer tiles = choice.tiles();
    settings.save(tiles == null ? null : Bodies.checked(tiles).checked());
    return settings.current().join();
  }
}
