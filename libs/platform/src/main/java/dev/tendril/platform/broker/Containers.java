package dev.tendril.platform.broker;

import java.util.Objects;
import org.springframework.amqp.rabbit.listener.ListenerContainerConsumerFailedEvent;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.cloud.stream.config.ListenerContainerCustomizer;
import org.springframework.util.backoff.FixedBackOff;

/** Sets what the binder's own properties cannot reach on the container behind a binding. */
@SuppressWarnings("removal") // The binder's constructor asks for this very type.
final class Containers
    implements ListenerContainerCustomizer<
        org.springframework.amqp.rabbit.listener.MessageListenerContainer> {
  // The binder builds the container on the thread that binds, and offers no other way to it.
  private static final ThreadLocal<Runnable> onFailure = new ThreadLocal<>();

  /** Runs a call that binds a consumer; {@code failed} runs if that consumer is ever lost. */
  void watching(Runnable failed, Runnable bind) {
    onFailure.set(failed);
    try {
      bind.run();
    } finally {
      onFailure.remove();
    }
  }

  @Override
  public void configure(
      org.springframework.amqp.rabbit.listener.MessageListenerContainer container,
      String queue,
      String group) {
    Runnable failed = Objects.requireNonNull(onFailure.get());
    SimpleMessageListenerContainer simple = (SimpleMessageListenerContainer) container;
    // Cancelling first would let the next consumer overtake what this one has not acknowledged.
    // Closing the channel hands over the queue and those messages in one step.
    simple.setForceStop(true);
    simple.setObservationEnabled(false);
    simple.setShutdownTimeout(2_000);
    simple.setPossibleAuthenticationFailureFatal(false);
    // An Attachment does the reconnecting, because it must declare the queue first.
    simple.setRecoveryBackOff(new FixedBackOff(0, 0));
    simple.setApplicationEventPublisher(
        event -> {
          if (event instanceof ListenerContainerConsumerFailedEvent) {
            failed.run();
          }
        });
  }
}
