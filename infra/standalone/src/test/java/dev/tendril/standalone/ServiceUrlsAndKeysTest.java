package dev.tendril.standalone;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tendril.embedded.HubDataFolder;
import dev.tendril.model.HubComponent;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServiceUrlsAndKeysTest {
  @Test
  void onlyTheGatewayIsToldTheSigningKeyAndOneThatJoinsIsToldTheSame(@TempDir Path root)
      throws IOException {
    HubDataFolder folder = HubDataFolder.at(root);
    var options = new HubLaunchOptions();
    Map<String, String> gateway =
        ServiceUrlsAndKeys.publish(folder, "database", "broker")
            .settings(HubComponent.GATEWAY, options);

    for (HubComponent service : HubComponent.values()) {
      Map<String, String> joined = ServiceUrlsAndKeys.read(folder).settings(service, options);

      assertThat(joined)
          .containsEntry("tendril.verifying-key", gateway.get("tendril.verifying-key"));
      assertThat(joined.containsValue(gateway.get("tendril.signing-key")))
          .isEqualTo(service == HubComponent.GATEWAY);
    }
  }

  @Test
  void anInstanceThatJoinsIsToldTheHubsObjectStoreAndAWrongOneIsRefused(@TempDir Path root)
      throws IOException {
    HubDataFolder folder = HubDataFolder.at(root);
    ObjectStoreVariables.publish(
        folder,
        Map.of(
            "TENDRIL_SEGMENTS_URL", "s3://fleet/hub",
            "TENDRIL_SEGMENTS_ACCESS_KEY", "id",
            "TENDRIL_SEGMENTS_SECRET_KEY", "a/b=c:d\\"));

    assertThat(
            ServiceUrlsAndKeys.publish(folder, "database", "broker")
                .settings(HubComponent.QUERY, new HubLaunchOptions()))
        .containsEntry("tendril.segments.url", "s3://fleet/hub")
        .containsEntry("tendril.segments.secret-key", "a/b=c:d\\");
    assertThatThrownBy(
            () -> ObjectStoreVariables.publish(folder, Map.of("TENDRIL_SEGMENTS_URL", "fleet/hub")))
        .hasMessageContaining("must look like s3://BUCKET/PREFIX");
    assertThatThrownBy(
            () ->
                ObjectStoreVariables.publish(folder, Map.of("TENDRIL_SEGMENTS_URL", "s3://fleet")))
        .hasMessageContaining("needs TENDRIL_SEGMENTS_ACCESS_KEY");
  }
}
