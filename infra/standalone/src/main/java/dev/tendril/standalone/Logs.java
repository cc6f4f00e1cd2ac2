package dev.tendril.standalone;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.logging.LogFile;
import org.springframework.boot.logging.LoggingInitializationContext;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.logging.logback.LogbackLoggingSystem;
import org.springframework.core.env.StandardEnvironment;

/**
 * Sends this JVM's log to a file, and leaves the console to the launcher. Contexts share the one
 * Logback, so they may set levels in it, but neither set it up again nor tear it down.
 */
final class Logs extends LogbackLoggingSystem {
  /** Spring Boot calls this, for each context. */
  Logs(ClassLoader classLoader) {
    super(classLoader);
  }

  /** Call before any context starts. */
  static void sendTo(Path file) {
    System.setProperty("tendril.log", file.toString());
    var logback = new LogbackLoggingSystem(Logs.class.getClassLoader());
    logback.beforeInitialize();
    logback.initialize(
        new LoggingInitializationContext(new StandardEnvironment()),
        "classpath:dev/tendril/standalone/logback.xml",
        null);
    System.setProperty(LoggingSystem.SYSTEM_PROPERTY, Logs.class.getName());
  }

  @Override
  public void beforeInitialize() {}

  @Override
  public void initialize(
      LoggingInitializationContext context, @Nullable String config, @Nullable LogFile file) {}

  @Override
  public void cleanUp() {}
}
