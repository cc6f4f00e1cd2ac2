package dev.tendril.gateway.instances;

import dev.tendril.api.Page;
import dev.tendril.gateway.keys.KeyCheck;
import dev.tendril.model.Caller;
import dev.tendril.platform.peers.Directory;
import dev.tendril.platform.peers.Presence;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "Instances")
final class InstancesController {
  private final Directory directory;

  InstancesController(Directory directory) {
    this.directory = directory;
  }

  @Operation(summary = "List the running instances of the seven services")
  @GetMapping("/v1/instances")
  Page<Presence> list(@RequestAttribute(KeyCheck.CALLER) Caller caller) {
    KeyCheck.requireAdmin(caller);
    return new Page<>(directory.live(), null);
  }
}
