package dev.tendril.standalone;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.logging.LogFile;
import org.springframework.boot.logging.LoggingInitializationContext;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.logging.logback.LogbackLoggingSystem;
import org.springframework.core.env.StandardEnvironment;

/** Sends this JVM's log to a file instead of the console. */
final class SharedLoggingSystem extends LogbackLoggingSystem {
  /** Spring Boot calls this constructor by reflection, once for each context. */
  SharedLoggingSystem(ClassLoader classLoader) {
    super(classLoader);
  }

  /** Configures logging to the file. Call it before any Spring context starts. */
  static void sendTo(Path file) {
    System.setProperty("tendril.log", file.toString());
    var logback = new LogbackLoggingSystem(SharedLoggingSystem.class.getClassLoader());
    logback.beforeInitialize();
    var context = new LoggingInitializationContext(new StandardEnvironment());
    logback.initialize(context, "classpath:dev/tendril/standalone/logback.xml", null);
    System.setProperty(LoggingSystem.SYSTEM_PROPERTY, SharedLoggingSystem.class.getName());
  }

  // All Spring contexts share one Logback, so none may restart it or shut it down.
  @Override
  public void beforeInitialize() {}

  @Override
  public void initialize(
      LoggingInitializationContext context, @Nullable String config, @Nullable LogFile file) {}

  @Override
  public void cleanUp() {}
}
