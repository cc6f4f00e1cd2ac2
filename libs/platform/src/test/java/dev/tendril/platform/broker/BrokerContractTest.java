package dev.tendril.platform.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.tendril.model.ApiCaller;
import dev.tendril.model.events.Batch;
import dev.tendril.model.events.Execution;
import dev.tendril.model.events.ReceptionReport;
import dev.tendril.model.events.SmileMessageCodec;
import dev.tendril.platform.OutageException;
import dev.tendril.platform.PeriodicTaskScheduler;
import dev.tendril.platform.PlatformSettings;
import dev.tendril.platform.ReceptionLogger;
import dev.tendril.testkit.TestServers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageBuilder;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.cloud.stream.endpoint.BindingsEndpoint;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * What Tendril needs of a broker. It runs on the one that {@link TestServers} gives, and CI runs it
 * on both the embedded Qpid and RabbitMQ.
 */
class BrokerContractTest {
  @EnableAutoConfiguration
  @EnableConfigurationProperties(PlatformSettings.class)
  @ComponentScan
  @Import({PeriodicTaskScheduler.class, ReceptionLogger.class})
  static class OnlyTheBroker {}

  /** A function of each kind: for an ordered queue, an unordered queue and a topic. */
  static class Functions {
    final List<String> heard = new CopyOnWriteArrayList<>();
    final CyclicBarrier bothRunning = new CyclicBarrier(2);

    @Bean
    Consumer<String> sources() {
      return name -> {
        if (name.equals("faulty")) {
          throw new OutOfMemoryError("A fault in the listener");
        }
        heard.add(name);
      };
    }

    @Bean
    Consumer<List<Execution>> executions() {
      return executions -> {
        assertThatCode(() -> bothRunning.await(1, TimeUnit.MINUTES)).doesNotThrowAnyException();
        executions.forEach(execution -> heard.add(execution.reception()));
      };
    }

    @Bean
    ReportHandler reports() {
      return new ReportHandler();
    }
  }

  static class ReportHandler implements QueueMessageHandler<ReceptionReport.Bundle> {
    final AtomicInteger outages = new AtomicInteger(5);
    final List<String> events = new CopyOnWriteArrayList<>();

    @Override
    public void accept(List<ReceptionReport.Bundle> bundles) {
      List<String> ids = bundles.stream().map(each -> each.reports().get(0).reception()).toList();
      if (outages.getAndDecrement() > 0) {
        throw new OutageException("The database is down.");
      }
      if (ids.contains("faulty")) {
        throw new ArithmeticException("A fault in the handler");
      }
      events.addAll(ids);
    }

    @Override
    public void abandoned(ReceptionReport.Bundle bundle) {
      events.add("gave up");
    }
  }

  private static final String[] BINDINGS = {
    "spring.cloud.function.definition=sources;executions;reports",
    "spring.cloud.stream.output-bindings=tendril.all.sources;tendril.executions;tendril.reports",
    "spring.cloud.stream.bindings.sources-in-0.group=all.sources",
    "spring.cloud.stream.bindings.reports-in-0.group=reports",
    "spring.cloud.stream.bindings.executions-in-0.group=executions",
    "spring.cloud.stream.bindings.executions-in-0.consumer.concurrency=2"
  };

  /** More than RabbitMQ 4 and the embedded broker take in one message. */
  private static final String HUGE = "x".repeat(17 << 20);

  private static TestServers servers;
  private static ConfigurableApplicationContext context;
  private static BrokerClient broker;

  private final DurableQueue<Integer> queue =
      new DurableQueue<>(UUID.randomUUID().toString(), Integer.class, true);
  private final List<Integer> handled = new CopyOnWriteArrayList<>();

  @BeforeAll
  static void start() {
    servers = TestServers.fresh();
    context = connect(servers, BINDINGS);
    broker = context.getBean(BrokerClient.class);
  }

  private static ConfigurableApplicationContext connect(TestServers servers, String... bindings) {
    // These override the environment, which may name a real hub's servers.
    var environment = new StandardEnvironment();
    environment
        .getPropertySources()
        .addFirst(new MapPropertySource("servers", new HashMap<>(servers.properties())));
    return new SpringApplicationBuilder(OnlyTheBroker.class, Functions.class)
        .properties(bindings)
        .web(WebApplicationType.NONE)
        .environment(environment)
        .properties("tendril.component=ingest", "spring.config.name=platform")
        .run("--management.endpoint.health.validate-group-membership=false");
  }

  @AfterAll
  static void stop() {
    context.close();
  }

  @Test
  void anOutageDelaysButNeverDiscards() {
    send(100);
    var failures = new AtomicInteger();

    try (QueueConsumerHandle consumer =
        broker.consume(
            queue,
            messages -> {
              if (failures.incrementAndGet() <= 5) {
                throw new OutageException("The database is down.");
              }
              handled.addAll(messages);
            })) {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> handled.size() == 100 && consumer.waiting() == 0);
    }

    assertThat(handled).isEqualTo(upTo(100));
    assertThat(deadLetters()).isZero();
  }

  @Test
  void aQueuesFunctionIsRetriedThroughAnOutageAndToldOfADeadLetter() {
    for (String id : List.of("first", "faulty", "last")) {
      broker.report(List.of(new ReceptionReport.Failure(id, "")));
    }

    List<String> events = context.getBean(ReportHandler.class).events;
    await().atMost(Duration.ofMinutes(1)).until(() -> events.contains("last"));
    assertThat(events).containsExactly("first", "gave up", "last");
    assertThat(context.getBean(DeadLetterService.class).after(0, 100))
        .filteredOn(letter -> letter.queue().equals("reports"))
        .extracting(DeadLetter::fault)
        .containsExactly(ArithmeticException.class.getName());
  }

  @Test
  void anUnorderedQueuesFunctionRunsOnAsManyThreadsAsItsBindingSays() {
    for (String id : List.of("one", "two")) {
      broker.send(BrokerDestinations.EXECUTIONS, execution(id));
    }

    List<String> heard = context.getBean(Functions.class).heard;
    await().atMost(Duration.ofMinutes(1)).until(() -> heard.containsAll(List.of("one", "two")));
  }

  @Test
  void aTopicsFunctionOutlastsItsOwnErrorAndALostConnection() {
    List<String> heard = context.getBean(Functions.class).heard;
    await().atMost(Duration.ofMinutes(1)).until(broker::connected);
    broker.broadcast(BrokerDestinations.SOURCES, "faulty");
    broker.broadcast(BrokerDestinations.SOURCES, "before");
    await().atMost(Duration.ofMinutes(1)).until(() -> heard.contains("before"));

    context.getBean(CachingConnectionFactory.class).resetConnection();

    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              broker.broadcast(BrokerDestinations.SOURCES, "after");
              return heard.contains("after") && broker.connected();
            });
  }

  @Test
  void actuatorListsEveryDeclaredBindingAsRunning() {
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(context.getBean(BindingsEndpoint.class).queryStates())
                    .allMatch(binding -> "running".equals(binding.get("state")))
                    .extracting(binding -> binding.get("bindingName"))
                    .containsExactlyInAnyOrder(
                        "sources-in-0",
                        "executions-in-0",
                        "reports-in-0",
                        "tendril.all.sources",
                        "tendril.executions",
                        "tendril.reports"));
  }

  @Test
  void aServiceStartsWithTheBrokerDownAndDoesNotClaimToBeConnected() throws IOException {
    try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        var other =
            connect(
                new TestServers(servers.database(), "amqp://127.0.0.1:" + silent.getLocalPort()),
                BINDINGS)) {
      assertThat(other.getBean(BrokerClient.class).connected()).isFalse();
    }
  }

  @Test
  void aFunctionThatHasNoBeanStopsTheService() {
    assertThatThrownBy(() -> connect(servers, "spring.cloud.function.definition=misspelt"))
        .hasMessageContaining("misspelt-in-0");
  }

  static Stream<Runnable> faults() {
    return Stream.of(
        () -> {
          throw new IllegalStateException("A fault in the handler");
        },
        () -> {
          throw new NoClassDefFoundError("An Error must not end the consumer");
        },
        () -> {
          throw new UncheckedIOException(new ZipException("This one will never pass"));
        });
  }

  @ParameterizedTest
  @MethodSource("faults")
  void aMessageThatKeepsFailingIsKeptAndBlocksNoOther(Runnable fault) {
    send(10);
    var abandoned = new CopyOnWriteArrayList<Integer>();

    try (QueueConsumerHandle consumer =
        broker.consume(
            queue,
            new QueueMessageHandler<>() {
              @Override
              public void accept(List<Integer> messages) {
                if (messages.contains(4)) {
                  fault.run();
                }
                handled.addAll(messages);
              }

              @Override
              public void abandoned(Integer message) {
                abandoned.add(message);
              }
            })) {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> handled.contains(9) && consumer.waiting() == 0);
    }

    assertThat(handled).containsExactly(0, 1, 2, 3, 5, 6, 7, 8, 9);
    assertThat(abandoned).containsExactly(4);
    assertThat(deadLetters()).isOne();
  }

  @Test
  void theNextConsumerTakesOverInOrderWhatTheFirstHadFetched() {
    send(200);
    var stuck = new AtomicBoolean();
    QueueConsumerHandle first =
        broker.consume(
            queue,
            messages -> {
              if (!handled.isEmpty()) {
                stuck.set(true);
                throw new OutageException("The database is down.");
              }
              handled.addAll(messages);
            });
    await().atMost(Duration.ofMinutes(1)).untilTrue(stuck);

    try (QueueConsumerHandle second = broker.consume(queue, handled::addAll)) {
      first.close();
      await().atMost(Duration.ofMinutes(1)).until(() -> handled.contains(199) && second.attached());
    }

    assertThat(handled).isEqualTo(upTo(200));
  }

  @Test
  void aQueueThatTheBrokerHasLostIsDeclaredAgain() {
    send(1);
    new RabbitAdmin(context.getBean(ConnectionFactory.class))
        .deleteQueue(BrokerQueueAdmin.routingKey(queue.name()));

    send(3);

    await().atMost(Duration.ofMinutes(1)).until(() -> broker.depth(queue) == 3);
  }

  @Test
  void aMessageOfANewerFormatWaitsInItsQueue() {
    var said = new ListAppender<ILoggingEvent>();
    said.list = new CopyOnWriteArrayList<>();
    said.start();
    ((Logger) LoggerFactory.getLogger(QueueConsumerThread.class)).addAppender(said);
    broker.declare(queue);
    Message newer =
        MessageBuilder.withBody(SmileMessageCodec.SMILE.writeValueAsBytes(7))
            .setContentType("application/vnd.tendril.v3+smile")
            .build();
    new RabbitTemplate(context.getBean(ConnectionFactory.class))
        .send(BrokerQueueAdmin.EXCHANGE, BrokerQueueAdmin.routingKey(queue.name()), newer);

    try (QueueConsumerHandle consumer = broker.consume(queue, handled::addAll)) {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> consumer.attached() && said.list.toString().contains("newer Tendril"));
    }

    await().atMost(Duration.ofMinutes(1)).until(() -> broker.depth(queue) == 1);
    assertThat(handled).isEmpty();
    assertThat(deadLetters()).isZero();
  }

  @Test
  void aLargeBatchArrivesInPiecesAndSoDoesItsReplay() {
    var batches = new DurableQueue<>(queue.name(), Batch.class, true);
    Batch large = MessageSplitterTest.batch(0, 500, "x".repeat(40_000));
    List<Long> sent = MessageSplitterTest.identities(List.of(large));
    var arrived = new CopyOnWriteArrayList<Batch>();
    var letters = context.getBean(DeadLetterService.class);

    try (QueueConsumerHandle consumer = broker.consume(batches, arrived::addAll)) {
      broker.send(batches, large);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> consumer.attached() && MessageSplitterTest.identities(arrived).equals(sent));
      assertThat(arrived)
          .allMatch(each -> SmileMessageCodec.SMILE.writeValueAsBytes(each).length <= 2 << 20);

      arrived.clear();
      context
          .getBean(DeadLetterRepository.class)
          .save(
              batches,
              SmileMessageCodec.SMILE.writeValueAsBytes(large),
              new IllegalStateException());
      letters.replay(
          context
              .getBean(JdbcClient.class)
              .sql("SELECT max(id) FROM dead_letters")
              .query(Long.class)
              .single());
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> MessageSplitterTest.identities(arrived).equals(sent));
    }
  }

  @Test
  void aRefusalForSizeFailsItsWorkWithTheCauseAndTheQueueGoesOn() {
    var onward = new DurableQueue<>(UUID.randomUUID().toString(), String.class, true);
    var causes = new CopyOnWriteArrayList<String>();
    send(3);

    try (QueueConsumerHandle consumer =
        broker.consume(
            queue,
            new QueueMessageHandler<>() {
              @Override
              public void accept(List<Integer> messages) {
                broker.send(onward, messages.contains(1) ? HUGE : "small");
                handled.addAll(messages);
              }

              @Override
              public void refused(Integer message, MessageTooLargeException refusal) {
                causes.add(message + ": " + refusal.getMessage());
              }
            })) {
      await().atMost(Duration.ofMinutes(1)).until(() -> handled.contains(2) && consumer.attached());
    }

    assertThat(handled).containsExactly(0, 2);
    assertThat(causes).singleElement().asString().matches("1: .* max_message_size is 16777216.");
    assertThat(deadLetters()).isOne();
  }

  @Test
  void aResultThatIsRefusedFailsItsReceptionAndNoOther() {
    var reports = new DurableQueue<>(queue.name(), ReceptionReport.Bundle.class, true);
    var small = new ReceptionReport.Result("small", "{}", List.of());
    var arrived = new CopyOnWriteArrayList<ReceptionReport>();

    broker.send(
        reports,
        new ReceptionReport.Bundle(
            List.of(new ReceptionReport.Result("huge", HUGE, List.of()), small)));

    try (QueueConsumerHandle consumer =
        broker.consume(reports, all -> all.forEach(each -> arrived.addAll(each.reports())))) {
      await().atMost(Duration.ofMinutes(1)).until(() -> arrived.size() == 2 && consumer.attached());
    }
    assertThat(arrived.get(0))
        .isInstanceOf(ReceptionReport.Failure.class)
        .asString()
        .contains("huge", "max_message_size");
    assertThat(arrived.get(1)).isEqualTo(small);
  }

  @Test
  void aServiceThatHasNoChannelForAQueueDoesNotClaimToBeConnected() {
    var few = new TestServers(servers.database(), servers.amqpUrl() + "?channel_max=3");
    try (ConfigurableApplicationContext other = connect(few)) {
      BrokerClient limited = other.getBean(BrokerClient.class);
      assertThat(limited.maxShards()).isZero();
      List<QueueConsumerHandle> consumers =
          upTo(4).stream()
              .map(
                  n ->
                      limited.consume(
                          new DurableQueue<>(queue.name() + n, Integer.class, true),
                          handled::addAll))
              .toList();

      await().atMost(Duration.ofMinutes(1)).until(() -> !limited.connected());

      consumers.subList(1, 4).forEach(QueueConsumerHandle::close);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> consumers.get(0).attached() && limited.connected());
    }
    assertThat(broker.maxShards()).isEqualTo(1_920);
  }

  private static Execution execution(String reception) {
    return new Execution(reception, "service", Map.of(), ApiCaller.service("test"), null);
  }

  private void send(int count) {
    upTo(count).forEach(number -> broker.send(queue, number));
  }

  private int deadLetters() {
    return context
        .getBean(JdbcClient.class)
        .sql("SELECT count(*) FROM dead_letters WHERE queue = ?")
        .param(queue.name())
        .query(Integer.class)
        .single();
  }

  private static List<Integer> upTo(int count) {
    return IntStream.range(0, count).boxed().toList();
  }
}
