package dev.tendril.platform.peers;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tendril.model.HubComponent;
import dev.tendril.platform.trust.JwtService;
import io.swagger.v3.oas.annotations.media.Schema;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * The address and status that each service instance broadcasts every second.
 *
 * @param id changes at every start
 * @param ready whether it can reach the database and the broker, and has heap to work in
 * @param proof a gateway's signature on its id and address; null for other services
 */
@Schema(name = "Presence")
public record InstanceHeartbeat(
    HubComponent service,
    String id,
    URI url,
    long pid,
    boolean ready,
    boolean leaving,
    @Schema(hidden = true) @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String proof) {
  @JsonCreator
  public InstanceHeartbeat {}

  public InstanceHeartbeat(
      HubComponent service, String id, URI url, long pid, boolean ready, boolean leaving) {
    this(service, id, url, pid, ready, leaving, null);
  }

  /** Signs a gateway's heartbeat, since a fake gateway could lie to services about API keys. */
  public InstanceHeartbeat signed(JwtService tokens) {
    return service == HubComponent.GATEWAY
        ? new InstanceHeartbeat(service, id, url, pid, ready, leaving, tokens.prove(statement()))
        : this;
  }

  /** False if the heartbeat claims to be from a gateway but lacks a valid signature. */
  public boolean isAuthentic(JwtService tokens) {
    return service != HubComponent.GATEWAY || tokens.proves(proof, statement());
  }

  InstanceHeartbeat withoutProof() {
    return new InstanceHeartbeat(service, id, url, pid, ready, leaving);
  }

  private String statement() {
    return "gateway %s is at %s".formatted(id, url);
  }
}
