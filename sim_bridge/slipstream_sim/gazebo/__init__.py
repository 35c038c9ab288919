"""The race in Gazebo: a world written from the scene, and a lock-step server for each car."""
