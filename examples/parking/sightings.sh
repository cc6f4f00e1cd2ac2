#!/bin/sh
# Prints 20 days of invented sightings. Half an hour from this time of day, an officer passed
# forbes-39 on three days in four, and walnut-55 on one in ten. Grant Street is patrolled later.
now=$(date +%s)
echo id,time,officers
for day in $(seq 20); do
  soon=$((now - day * 86400 + 1800))
  [ $((day % 4)) -eq 1 ] || echo "forbes-39,$soon,1"
  [ $((day % 10)) -ne 0 ] || echo "walnut-55,$soon,1"
  echo "grant-4,$((soon + 6 * 3600)),2"
done
