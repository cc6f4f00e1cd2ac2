package dev.tendril.platform.broker;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import dev.tendril.platform.PlatformSettings;
import java.security.GeneralSecurityException;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.connection.RabbitUtils;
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
  CachingConnectionFactory brokerConnections(PlatformSettings settings)
      throws GeneralSecurityException {
    BrokerUrl url = BrokerUrl.parse(settings.amqp().url());
    ConnectionFactory client = url.client();
    client.setAutomaticRecoveryEnabled(false);
    client.setConnectionTimeout(3_000);
    client.setChannelRpcTimeout(20_000);
    client.setRequestedHeartbeat(10);
    CachingConnectionFactory connections = new CachingConnectionFactory(client);
    connections.setAddressResolver(url::nodes);
    connections.setConnectionNameStrategy(factory -> "tendril-" + settings.component());
    connections.setPublisherConfirmType(CachingConnectionFactory.ConfirmType.CORRELATED);
    connections.setPublisherReturns(true);
    connections.setPublisherChannelFactory(CloseReasonChannel::new);
    connections.setCloseTimeout(2_000);
    connections.addChannelListener((channel, transactional) -> retireOnRefusal(channel));
    return connections;
  }

  /**
   * Closes a RabbitMQ channel after a nack, so that it is not reused. A channel that first uses a
   * quorum queue just as the queue's leader node fails would nack every later message.
   */
  private static void retireOnRefusal(Channel channel) {
    if (BrokerQueueAdmin.isRabbit(channel)) {
      // Close on a new thread: closing waits for a reply that the listener's thread must read.
      channel.addConfirmListener(
          (tag, multiple) -> {},
          (tag, multiple) -> new Thread(() -> RabbitUtils.closeChannel(channel)).start());
    }
  }

  /** As a bean, the binder needs no child context, which would slow each service's start. */
  @Bean
  RabbitMessageChannelBinder binder(CachingConnectionFactory connections) {
    var provisioner = new RabbitExchangeQueueProvisioner(connections);
    var binder = new RabbitMessageChannelBinder(connections, new RabbitProperties(), provisioner);
    binder.setExtendedBindingProperties(new RabbitBindingOptions());
    return binder;
  }
}
