cameras:
  - id: kerb
    source: street-cameras
    folder: ~/tendril-witness-frames
    every: 1s
    archive: {size: 500 MB, age: 3 days}
