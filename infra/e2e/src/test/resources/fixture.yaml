# The definitions in a stored-format fixture. See FixtureMaker.
types:
  Worker: {properties: {location: point}}
  Crane: {properties: {location: point}}
  Sensor: {properties: {room: text}}
  Meter: {extends: Sensor, properties: {n: number}}
  Motor: {properties: {celsius: number}}
  Alarm: {properties: {excess: number}}

sources:
  phones: {type: Worker}
  cranes: {type: Crane}
  meters: {type: Meter, zone: Europe/Helsinki}
  motors: {type: Motor}
  alarms: {type: Alarm}

views:
  totals: {query: "SELECT id, SUM(n) AS total, COUNT(DISTINCT n) AS kinds FROM HISTORY(Meter) GROUP BY id"}
  rooms: {query: "SELECT room, COUNT(*) AS meters FROM Meter WHERE room = 'hall' GROUP BY room"}

hierarchies:
  building: {type: Meter, levels: [room, meter]}

services:
  warning:
    params: {range: {type: distance, default: 30 m, max: 90 m}}
    query: SELECT c.id FROM Self me, Crane c WHERE DIFF(me.location, c.location) < :range
  kept-meter:
    query: SELECT id, n FROM Meter WHERE id = 'kept'
  overheating:
    task: {from: motors, into: alarms}
    query: SELECT celsius - 90 AS excess FROM READING WHERE celsius > 90
