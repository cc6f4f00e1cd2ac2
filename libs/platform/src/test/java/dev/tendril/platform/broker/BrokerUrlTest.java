package dev.tendril.platform.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.rabbitmq.client.Address;
import java.security.GeneralSecurityException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BrokerUrlTest {
  @Test
  void eachNodeHasItsOwnPortAndAllShareTheRest() throws GeneralSecurityException {
    BrokerUrl url = BrokerUrl.parse("amqps://me:a,b@one:1, two/hub");

    assertThat(url.nodes()).containsExactly(new Address("one", 1), new Address("two", 5671));
    assertThat(url.client().getPassword()).isEqualTo("a,b");
    assertThat(url.client().getVirtualHost()).isEqualTo("hub");
    assertThat(url.client().isSSL()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"http://me:hush@a", "amqp://me:hush@a,/hub", "amqp://me:hush%@a/hub"})
  void aMalformedOneIsRefusedWithoutItsPassword(String url) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> BrokerUrl.parse(url))
        .withMessageNotContaining("hush")
        .withNoCause();
  }
}
