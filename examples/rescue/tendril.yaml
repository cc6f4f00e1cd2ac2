types:
  # A vest that has been silent this long gives `unknown` for whatever it last reported.
  Rescuer:
    fresh: 5 minutes
    properties: {pulse: number, oxygen: number}

sources:
  vests: {type: Rescuer}

services:
  vital-signs:
    description: Warns when a rescuer's pulse races, or her blood oxygen falls
    params:
      pulse: {type: number, default: 170, min: 120, max: 220}
      oxygen: {type: number, default: 90, min: 80, max: 95}
    query: |
      SELECT id, pulse, oxygen, CASE WHEN oxygen < :oxygen THEN 100 ELSE 70 END AS priority
      FROM Rescuer
      WHERE pulse > :pulse OR oxygen < :oxygen
      CLEAR AFTER 30 seconds
