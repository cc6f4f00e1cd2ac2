package dev.tendril.platform.broker;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.connection.PendingConfirm;
import org.springframework.amqp.rabbit.core.RabbitTemplate;

class CloseReasonChannelTest {
  @Test
  void aNackHasTheBrokersReasonThoughNoShutdownListenerHasRunYet() throws Exception {
    String refusal = "message size 9 is larger than configured max size 8";
    var close = new AMQP.Channel.Close.Builder().replyCode(406).replyText(refusal).build();
    InvocationHandler closedByBroker =
        (proxy, method, arguments) ->
            switch (method.getName()) {
              case "getCloseReason" -> new ShutdownSignalException(false, false, close, proxy);
              case "isOpen" -> false;
              case "hashCode" -> 1;
              default -> null;
            };
    Class<?>[] types = {Channel.class};
    var closed =
        (Channel) Proxy.newProxyInstance(getClass().getClassLoader(), types, closedByBroker);
    var sent = new CorrelationData();
    var sender = new RabbitTemplate();

    var executor = Executors.newSingleThreadExecutor();
    try {
      var channel = new CloseReasonChannel(closed, executor);
      channel.addListener(sender);
      channel.addPendingConfirm(sender, 1, new PendingConfirm(sent, 0));
      channel.close();

      assertThat(sent.getFuture().get(10, SECONDS).reason()).contains(refusal);
    } finally {
      executor.shutdown();
    }
  }
}
