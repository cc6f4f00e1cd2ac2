package dev.tendril.standalone;

import dev.tendril.embedded.StartupException;
import dev.tendril.model.HubComponent;
import dev.tendril.platform.ServiceLauncher;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Runs services in this JVM, one Spring context each, starting and stopping them in parallel. */
final class InProcessServiceRunner implements AutoCloseable {
  /** Limits the wait for shutdown, since a service may hang on a lost database or broker. */
  private static final long STOP_SECONDS = 30;

  private record ServiceContext(
      HubComponent service, CompletableFuture<ConfigurableApplicationContext> context) {
    CompletableFuture<Void> stop() {
      return context.thenAcceptAsync(ConfigurableApplicationContext::close, threadFor(service));
    }
  }

  private final Path log;
  private final List<ServiceContext> all = new ArrayList<>();

  InProcessServiceRunner(Path log) {
    this.log = log;
  }

  void start(HubComponent service, Map<String, String> settings) {
    var context = CompletableFuture.supplyAsync(() -> run(service, settings), threadFor(service));
    all.add(new ServiceContext(service, context));
  }

  /** Returns whether all services have started, and throws if any has failed to start. */
  boolean started() throws InterruptedException {
    for (ServiceContext starting : all) {
      try {
        if (starting.context.isDone()) {
          starting.context.get();
        }
      } catch (ExecutionException e) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(e);
        String reason = cause.toString().lines().findFirst().orElseThrow();
        throw new StartupException(
            "%s did not start: %s; see %s".formatted(starting.service, reason, log), e);
      }
    }
    return all.stream()
        .allMatch(each -> each.context.isDone() && !each.context.isCompletedExceptionally());
  }

  @Override
  public void close() {
    var stops = all.stream().map(ServiceContext::stop).toArray(CompletableFuture[]::new);
    var stopped = CompletableFuture.allOf(stops).orTimeout(STOP_SECONDS, TimeUnit.SECONDS);
    stopped.handle((done, fault) -> true).join();
  }

  private static ConfigurableApplicationContext run(
      HubComponent service, Map<String, String> settings) {
    String name = StringUtils.capitalize(service.toString());
    String application = "dev.tendril.%s.%sApplication".formatted(service, name);
    return ServiceLauncher.of(service, ClassUtils.resolveClassName(application, null))
        .with(settings)
        // No shutdown hooks: the launcher stops services before the database and broker.
        .with(Map.of("spring.main.register-shutdown-hook", false))
        .with(Map.of("logging.register-shutdown-hook", false))
        .run();
  }

  private static Executor threadFor(HubComponent service) {
    return work -> new Thread(work, service + "-main").start();
  }
}
