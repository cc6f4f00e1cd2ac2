package dev.tendril.platform.clients;

import dev.tendril.model.ApiCaller;
import dev.tendril.model.JsonMappers;
import dev.tendril.platform.PlatformSettings;
import dev.tendril.platform.peers.ServiceInstanceRegistry;
import dev.tendril.platform.trust.JwtService;
import io.micrometer.observation.ObservationRegistry;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.http.MediaType;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.converter.json.JacksonJsonHttpMessageConverter;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.support.RestClientAdapter;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;
import tools.jackson.databind.json.JsonMapper;

/** Builds the clients that a service injects. A feature can build its own from the factory. */
@Lazy
@Configuration(proxyBeanMethods = false)
class ServiceClientConfiguration {
  @Bean
  HttpServiceProxyFactory serviceClients(
      ServiceInstanceRegistry registry,
      JwtService tokens,
      PlatformSettings settings,
      ObservationRegistry observations) {
    ApiCaller self = ApiCaller.service(settings.component().toString());
    return factory(
        new FailoverInterceptor(registry::candidates, to -> tokens.issue(self, to)), observations);
  }

  @Bean
  GatewayServiceClient gatewayServiceClient(HttpServiceProxyFactory clients) {
    return clients.createClient(GatewayServiceClient.class);
  }

  @Bean
  IngestServiceClient ingestServiceClient(HttpServiceProxyFactory clients) {
    return clients.createClient(IngestServiceClient.class);
  }

  @Bean
  FilterServiceClient filterServiceClient(HttpServiceProxyFactory clients) {
    return clients.createClient(FilterServiceClient.class);
  }

  @Bean
  LifelogServiceClient lifelogServiceClient(HttpServiceProxyFactory clients) {
    return clients.createClient(LifelogServiceClient.class);
  }

  @Bean
  ViewServiceClient viewServiceClient(HttpServiceProxyFactory clients) {
    return clients.createClient(ViewServiceClient.class);
  }

  @Bean
  QueryServiceClient queryServiceClient(HttpServiceProxyFactory clients) {
    return clients.createClient(QueryServiceClient.class);
  }

  @Bean
  NotificationServiceClient notificationServiceClient(HttpServiceProxyFactory clients) {
    return clients.createClient(NotificationServiceClient.class);
  }

  static HttpServiceProxyFactory factory(
      FailoverInterceptor failover, ObservationRegistry observations) {
    HttpClient http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .connectTimeout(Duration.ofSeconds(2))
            .build();
    // Without a pool, Spring starts a thread to write each request's body.
    var writers = new CustomizableThreadFactory("service-call-");
    writers.setDaemon(true);
    var requests = new JdkClientHttpRequestFactory(http, Executors.newCachedThreadPool(writers));
    requests.setReadTimeout(Duration.ofSeconds(20));
    requests.enableCompression(false);
    var json = new JacksonJsonHttpMessageConverter((JsonMapper) JsonMappers.TEXT);
    json.setSupportedMediaTypes(List.of(MediaType.APPLICATION_JSON, MediaType.ALL));
    RestClient client =
        RestClient.builder()
            .requestFactory(requests)
            .requestInterceptor(failover)
            .bufferContent((uri, method) -> true)
            .configureMessageConverters(all -> all.disableDefaults().addCustomConverter(json))
            .observationRegistry(observations)
            .build();
    return HttpServiceProxyFactory.builderFor(RestClientAdapter.create(client)).build();
  }
}
