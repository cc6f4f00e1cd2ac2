package dev.tendril.platform.broker;

import com.rabbitmq.client.ConnectionFactory;
import dev.tendril.platform.Settings;
import java.net.URISyntaxException;
import java.security.GeneralSecurityException;
import javax.net.ssl.SSLContext;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.boot.rabbitmq.autoconfigure.RabbitProperties;
import org.springframework.cloud.stream.binder.rabbit.RabbitMessageChannelBinder;
import org.springframework.cloud.stream.binder.rabbit.provisioning.RabbitExchangeQueueProvisioner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.integration.config.EnableIntegration;

@Configuration(proxyBeanMethods = false)
@EnableIntegration
class BinderConfiguration {
  @Bean
  CachingConnectionFactory brokerConnections(Settings settings) throws GeneralSecurityException {
    ConnectionFactory client = new ConnectionFactory();
    String url = settings.amqp().url();
    if (url.startsWith("amqps:")) {
      client.useSslProtocol(SSLContext.getDefault());
      client.enableHostnameVerification();
    }
    try {
      client.setUri(url);
    } catch (URISyntaxException | IllegalArgumentException e) {
      // The cause would put the password in the log.
      throw new IllegalArgumentException(
          "TENDRIL_AMQP_URL must read amqp://user:password@host:port/vhost");
    }
    if (client.getVirtualHost().isEmpty()) {
      client.setVirtualHost("/");
    }
    client.setAutomaticRecoveryEnabled(false);
    client.setConnectionTimeout(3_000);
    client.setChannelRpcTimeout(20_000);
    client.setRequestedHeartbeat(10);
    CachingConnectionFactory connections = new CachingConnectionFactory(client);
    connections.setConnectionNameStrategy(factory -> "tendril-" + settings.component());
    connections.setPublisherConfirmType(CachingConnectionFactory.ConfirmType.CORRELATED);
    connections.setPublisherReturns(true);
    connections.setCloseTimeout(2_000);
    return connections;
  }

  @Bean
  Containers containers() {
    return new Containers();
  }

  @Bean
  RabbitMessageChannelBinder binder(CachingConnectionFactory connections, Containers containers) {
    return new RabbitMessageChannelBinder(
        connections,
        new RabbitProperties(),
        new RabbitExchangeQueueProvisioner(connections),
        containers);
  }
}
