services:
  silent-witness:
    description: The frames in which something moved in a region of a camera's picture
    # With no `into`, it runs only when it is executed, on the frames that the agent has kept.
    task: {from: street-cameras}
    params:
      camera: {type: text}
      region: {type: region, description: "Its corners in pixels: [[x, y], ...]"}
      from: {type: time}
      to: {type: time}
    query: |
      SELECT frame FROM READING
      WHERE camera = :camera AND time BETWEEN :from AND :to AND MOTION(frame, :region)
