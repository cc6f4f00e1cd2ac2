server:
  port: 8080
  netty.max-initial-line-length: 16KB

# Where the other services reach the gateway.
tendril.inner-address: ${server.address}
tendril.inner-port: 0

spring:
  # Swagger UI is served from its WebJar.
  web.resources.add-mappings: true
  cloud.gateway.server.webflux:
    metrics.enabled: false
    observability.enabled: false
    redis.enabled: false
    httpclient:
      connect-timeout: 2000
      # Shorter than the services' keep-alive, so that a connection is never closed under a call.
      pool.max-idle-time: 60s
    # The first match wins. ServiceForwardingFilter replaces the URI with that of a live instance
    # of the service that the id names.
    routes:
      - id: filter
        uri: http://filter
        predicates:
          - Path=/v1/sources/*/algorithm*/**, /v1/sources/*/quarantine/**, /v1/sources/*/shards/**,
            /v1/filters/**,
            /actuator/filter/**, /actuator/filter-service/**
      - id: lifelog
        uri: http://lifelog
        predicates:
          - Path=/v1/types/**, /v1/subjects/**, /v1/sources/*/retention-preview/**,
            /v1/storage/**, /v1/compactions/**,
            /actuator/lifelog/**, /actuator/lifelog-service/**
      - id: ingest
        uri: http://ingest
        predicates:
          - Path=/v1/sources/**, /v1/relay/**,
            /actuator/ingest/**, /actuator/ingest-service/**
      - id: view
        uri: http://view
        predicates:
          - Path=/v1/receptions/**, /v1/views/**, /v1/webhook-hosts/**,
            /actuator/view/**, /actuator/view-service/**
      - id: notification
        uri: http://notification
        predicates:
          - Path=/v1/subscriptions/**, /v1/verdicts/**, /v1/notifications/**,
            /v1/services/*/coverage/**, /v1/mesh/**,
            /actuator/notification/**, /actuator/notification-service/**
      - id: query
        uri: http://query
        predicates:
          - Path=/v1/queries/**, /v1/services/**, /v1/watchdogs/**, /v1/warnings/**,
            /v1/backtests/**, /v1/hierarchies/**, /v1/agents/**, /v1/sensors/**, /v1/topology/**,
            /actuator/query/**, /actuator/query-service/**

management.endpoint.health.group.readiness:
  include: readinessState,links,services
  show-details: never
  show-components: never

springdoc:
  api-docs.path: /v3/api-docs/gateway
  swagger-ui:
    url: /v3/api-docs
    disable-swagger-default-url: true
    validator-url: none

logging.level:
  reactor.netty: error
  org.hibernate.validator: error
  # These log each stream that is cut on purpose.
  reactor.netty.http.server.HttpServerOperations: "off"
  org.springframework.web.server.adapter.HttpWebHandlerAdapter: "off"

spring.cloud.function.definition: presence;endedKeys
spring.cloud.stream:
  output-bindings: tendril.all.presence;tendril.all.ended-keys;tendril.revocations
  bindings:
    presence-in-0.group: all.presence
    endedKeys-in-0.group: all.ended-keys
