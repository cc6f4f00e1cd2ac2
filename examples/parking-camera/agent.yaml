cameras:
  - id: smallman-lot
    source: lot-cameras
    # For a real camera, put one of these in its place:
    #   snapshot: http://user:password@camera.local/snapshot.jpg
    #   video: rtsp://user:password@camera.local/stream
    folder: ~/tendril-frames
    every: 1s
    regions: spaces.json
    # The place of its spaces in the hierarchy.
    values:
      usRegion: NE
      state: PA
      county: Allegheny
      city: Pittsburgh
      neighborhood: Strip District
      block: smallman-21
      street: Smallman Street
      zone: all-day
      location: {lat: 40.4522, lon: -79.9835}
