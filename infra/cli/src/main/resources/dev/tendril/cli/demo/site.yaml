# The demo has names of its own, so that it never replaces a real definition, and a simulated crane
# never warns a real worker.
types:
  DemoWorker:
    fresh: 15 seconds
    properties: {location: point}
  DemoCrane:
    fresh: 15 seconds
    properties: {location: point}

sources:
  demo-phones: {type: DemoWorker, retention: 1 day}
  demo-cranes: {type: DemoCrane, retention: 1 day}

services:
  demo-crane-warning:
    description: Warns a simulated worker who is near the hook of a simulated crane
    params:
      range: {type: distance, default: 100 feet, min: 30 feet, max: 300 feet}
    query: |
      SELECT crane.id AS crane, DIFF(me.location, crane.location) AS distance
      FROM Self me, DemoCrane crane
      WHERE DIFF(me.location, crane.location) < :range
      CLEAR AFTER 3 seconds
