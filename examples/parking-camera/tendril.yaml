# Apply examples/parking/tendril.yaml first: it has the source `spaces` and the hierarchy.
services:
  parking-camera:
    description: Tells from each frame which spaces are free
    task: {from: lot-cameras, into: spaces}
    # A space that the camera cannot judge is neither free nor taken.
    query: |
      SELECT *, CASE OCCUPIED(frame, region) WHEN TRUE THEN 'no' WHEN FALSE THEN 'yes' ELSE 'unknown' END AS available
      FROM READING
