tendril.queries.time-limit: 30 seconds
tendril.backtests.time-limit: 5 minutes

tendril.hierarchies:
  time-limit: 10 seconds
  # The DNS listener runs only if it is given a dns-port.
  dns-address: 127.0.0.1

# How long after an instance's last heartbeat the others take over its work.
tendril.lease-time: 3s

spring.cloud.function.definition: presence;changes;sourceChanges;watchdogRequests;executions;backtests;purges
spring.cloud.stream:
  output-bindings: "tendril.all.presence;tendril.all.progress;tendril.all.watchdogs;tendril.reports;\
    tendril.executions;tendril.backtests;tendril.matches"
  bindings:
    presence-in-0.group: all.presence
    changes-in-0.group: all.changes
    sourceChanges-in-0.group: all.sources
    watchdogRequests-in-0.group: all.watchdogs
    executions-in-0.group: executions
    executions-in-0.consumer.concurrency: 2
    backtests-in-0.group: backtests
    purges-in-0.group: purges.query
