types:
  # No `fresh`: trackers are off overnight, and a parked van is still where it was last heard.
  # `speed` is in metres a second.
  Van:
    properties: {location: point, speed: number}
  Depot:
    fresh: never
    properties: {area: polygon}

sources:
  vans: {type: Van}
  depots: {type: Depot}

views:
  van-days:
    # The rows stay if the source is given a retention.
    keep: true
    query: |
      SELECT id, BUCKET(time, 1 day) AS day, COUNT(*) AS readings, MAX(speed) AS fastest
      FROM HISTORY(Van) GROUP BY id, day

services:
  at-depot:
    description: A van arrives at a depot, or leaves it
    query: SELECT v.id AS van, d.id AS depot FROM Van v, Depot d WHERE WITHIN(v.location, d.area)

  speeding:
    description: A van is over the speed limit
    params:
      limit: {type: number, default: 90 km/h}
    query: SELECT id AS van, ROUND(speed / 1 km/h) AS kmh FROM Van WHERE speed > :limit

  silent-van:
    description: A van has stopped reporting, away from the depots
    params:
      silence: {type: duration, default: 10 minutes, min: 1 minute}
    query: |
      SELECT v.id AS van FROM Van v
      WHERE NOW() - v.time >= :silence
        AND NOT EXISTS (SELECT * FROM Depot d WHERE WITHIN(v.location, d.area))

  daily-report:
    description: Each van's trips, and its stops away from the depots, that started in one day
    params:
      day: {type: time, description: The start of the 24 hours}
    # The left joins keep a van that did not move.
    query: |
      WITH driven AS (
        SELECT id, COUNT(*) AS trips, SUM(distance) AS distance, SUM(duration) AS duration,
               MAX(topSpeed) AS topSpeed, MIN(started) AS started, MAX(ended) AS ended
        FROM TRIPS(Van) WHERE started >= :day AND started < :day + 1 day GROUP BY id),
      stopped AS (
        SELECT s.id, COUNT(*) AS stops FROM STOPS(Van) s
        WHERE s.started >= :day AND s.started < :day + 1 day
          AND NOT EXISTS (SELECT * FROM Depot d WHERE WITHIN(s.location, d.area))
        GROUP BY s.id)
      SELECT v.id AS van, COALESCE(t.trips, 0) AS trips, COALESCE(s.stops, 0) AS stops,
             COALESCE(ROUND(t.distance / 1 km, 1), 0) AS km,
             COALESCE(ROUND(t.duration / 1 minute), 0) AS minutes,
             ROUND(t.topSpeed / 1 km/h) AS top_kmh, t.started, t.ended
      FROM Van v LEFT JOIN driven t ON t.id = v.id LEFT JOIN stopped s ON s.id = v.id
      ORDER BY van
