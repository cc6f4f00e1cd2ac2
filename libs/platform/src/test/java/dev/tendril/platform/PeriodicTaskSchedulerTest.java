package dev.tendril.platform;

import static dev.tendril.testkit.Await.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.tendril.model.HubComponent;
import dev.tendril.platform.PeriodicTaskScheduler.PeriodicTask;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.scheduling.annotation.Scheduled;

class PeriodicTaskSchedulerTest {
  private static final Duration SHORT = Duration.ofMillis(1);
  private static final Duration LONG = Duration.ofDays(1);

  record ScheduledWork(Runnable work) {
    @Scheduled(fixedDelay = 1)
    void run() {
      work.run();
    }
  }

  private final AnnotationConfigApplicationContext context =
      new AnnotationConfigApplicationContext();
  private final Logger logger = (Logger) LoggerFactory.getLogger(PeriodicTaskScheduler.class);
  private final ListAppender<ILoggingEvent> logged = new ListAppender<>();
  private final AtomicInteger runs = new AtomicInteger();
  private final AtomicInteger blocked = new AtomicInteger();

  @BeforeEach
  void captureLog() {
    logged.list = new CopyOnWriteArrayList<>();
    logged.start();
    logger.addAppender(logged);
  }

  @AfterEach
  void stop() {
    context.close();
    logger.detachAppender(logged);
  }

  @Test
  void aScheduledMethodSurvivesErrorsAndEachRunOfThemIsLoggedOnce() {
    start(this::failTwiceOver);

    assertBothRunsOfFailuresLogged();
  }

  @Test
  void aWakeableTaskSurvivesErrorsAndEachRunOfThemIsLoggedOnce() {
    start().every(SHORT, "failing", this::failTwiceOver);

    assertBothRunsOfFailuresLogged();
  }

  @Test
  void blockedTasksDelayNoOtherAndShutdownInterruptsThem() {
    PeriodicTaskScheduler scheduler = start(this::block, this::block, runs::incrementAndGet);
    IntStream.range(0, 30).forEach(n -> scheduler.every(SHORT, "blocked", this::block));
    eventually().until(() -> blocked.get() == 32);

    int before = runs.get();
    eventually().until(() -> runs.get() > before + 3);

    context.close();
    eventually().until(() -> blocked.get() == 0);
    assertThat(logged.list).isEmpty();
  }

  @Test
  void cancellingInterruptsATaskAndLogsNothing() {
    PeriodicTask task = start().every(SHORT, "blocked", this::block);
    eventually().until(() -> blocked.get() == 1);

    task.cancel();
    task.wakeUp();

    eventually().during(Duration.ofMillis(200)).until(() -> blocked.get() == 0);
    assertThat(logged.list).isEmpty();
  }

  @Test
  void noWakeUpIsLostAndRunsNeverOverlap() {
    var asked = new AtomicInteger();
    var seen = new AtomicInteger();
    var overlaps = new AtomicInteger();
    PeriodicTask task =
        start()
            .every(
                LONG,
                "woken",
                () -> {
                  overlaps.addAndGet(runs.getAndIncrement());
                  seen.set(asked.get());
                  Thread.onSpinWait();
                  runs.decrementAndGet();
                });

    for (int round = 0; round < 20; round++) {
      IntStream.range(0, 500)
          .parallel()
          .forEach(
              n -> {
                asked.incrementAndGet();
                task.wakeUp();
              });
      eventually().pollInterval(SHORT).until(() -> seen.get() == asked.get());
    }

    assertThat(overlaps).hasValue(0);
  }

  @Test
  void anItemThatFailsStarvesNoOther() {
    List<Integer> done = new ArrayList<>();

    assertThatThrownBy(() -> FailureTolerantLoop.forEach(List.of(0, 1, 0, 2), n -> done.add(2 / n)))
        .isInstanceOf(ArithmeticException.class);

    assertThat(done).containsExactly(2, 1);
  }

  private PeriodicTaskScheduler start(Runnable... scheduled) {
    var amqp = new PlatformSettings.Amqp("unused");
    context.registerBean(
        PlatformSettings.class,
        () -> new PlatformSettings(HubComponent.INGEST, "x".repeat(32), amqp, null));
    context.register(PeriodicTaskScheduler.class);
    for (int i = 0; i < scheduled.length; i++) {
      Runnable work = scheduled[i];
      context.registerBean("work" + i, ScheduledWork.class, () -> new ScheduledWork(work));
    }
    context.refresh();
    return context.getBean(PeriodicTaskScheduler.class);
  }

  private void failTwiceOver() {
    switch (runs.incrementAndGet()) {
      case 1 -> throw new OutOfMemoryError("first");
      case 2, 3 -> throw new StackOverflowError();
      case 5, 6, 7 -> throw new OutageException("The database is down.");
      default -> {}
    }
  }

  private void assertBothRunsOfFailuresLogged() {
    eventually().until(() -> runs.get() > 8);
    assertThat(logged.list).hasSize(2);
    assertThat(logged.list.get(0).getThrowableProxy().getMessage()).isEqualTo("first");
    assertThat(logged.list.get(1).getFormattedMessage()).endsWith("The database is down.");
    assertThat(logged.list.get(1).getThrowableProxy()).isNull();
  }

  private void block() {
    blocked.incrementAndGet();
    try {
      new CountDownLatch(1).await();
    } catch (InterruptedException e) {
      throw OutageException.stopping(e);
    } finally {
      blocked.decrementAndGet();
    }
  }
}
