package dev.tendril.platform;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;

/**
 * Gives the gateway only the reactive auto-configuration, and other services only the servlet one.
 * When they share a JVM both stacks are on the class path, and each would configure both.
 */
final class AutoConfigurationFilter implements AutoConfigurationImportFilter, EnvironmentAware {
  /** The Spring Cloud parts that bind functions to the broker. They are never excluded. */
  private static final List<String> STREAM =
      List.of(
          "org.springframework.cloud.function.context.config.ContextFunctionCatalog",
          "org.springframework.cloud.function.cloudevent.",
          "org.springframework.cloud.stream.config.Binding",
          "org.springframework.cloud.stream.config.BinderFactory",
          "org.springframework.cloud.stream.config.ContentType",
          "org.springframework.cloud.stream.config.Spel",
          "org.springframework.cloud.stream.function.");

  /** Auto-configurations that no service uses. */
  private static final List<String> ALWAYS_EXCLUDED =
      List.of(
          "org.springframework.cloud.stream.",
          "org.springframework.cloud.function.",
          "org.springframework.cloud.gateway.config.GatewayFunction",
          "org.springframework.cloud.gateway.config.GatewayStream",
          "org.springframework.cloud.autoconfigure.",
          "org.springframework.cloud.client.",
          "org.springframework.boot.amqp.",
          "org.springframework.boot.rabbitmq.",
          "org.springframework.boot.integration.",
          "org.springframework.boot.gson.",
          "org.springdoc.core.configuration.SpringDocPageable",
          "org.springdoc.core.configuration.SpringDocSort",
          "org.springframework.boot.restclient.",
          "org.springframework.boot.http.client.");

  private static final List<String> REACTIVE =
      List.of(
          "org.springframework.cloud.",
          "org.springframework.boot.webflux.",
          "org.springframework.boot.reactor.",
          "org.springframework.boot.netty.",
          "org.springframework.boot.http.codec.",
          "org.springframework.boot.validation.",
          "org.springdoc.webflux.",
          "org.springdoc.core.properties.SwaggerUi");

  private static final List<String> SERVLET =
      List.of(
          "org.springframework.boot.webmvc.",
          "org.springframework.boot.servlet.",
          "org.springframework.boot.tomcat.",
          "org.springdoc.webmvc.");

  private List<String> excluded = List.of();

  @Override
  public void setEnvironment(Environment environment) {
    excluded = "gateway".equals(environment.getProperty("tendril.component")) ? SERVLET : REACTIVE;
  }

  @Override
  public boolean[] match(@Nullable String[] candidates, AutoConfigurationMetadata metadata) {
    boolean[] wanted = new boolean[candidates.length];
    for (int i = 0; i < candidates.length; i++) {
      String name = candidates[i];
      wanted[i] =
          name != null
              && (STREAM.stream().anyMatch(name::startsWith)
                  || Stream.concat(ALWAYS_EXCLUDED.stream(), excluded.stream())
                      .noneMatch(name::startsWith));
    }
    return wanted;
  }
}
