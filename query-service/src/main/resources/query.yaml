tendril.queries.time-limit: 30 seconds

# A few very long rows must fail their query, not the JVM. The unit is per cent of the heap.
spring.datasource.hikari.data-source-properties.maxResultBuffer: 10p
