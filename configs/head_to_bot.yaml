# Four bot cars that change lanes, seen through stereo cameras and lidar.
base: obstacles
env:
  boxes: 0
  bots: 4
  sensors: [stereo, lidar]
