# Gazebo Jetty with a software renderer. `make gazebo` creates this in .gazebo.
name: slipstream
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11 # For Gazebo's server alone. We found no gz-transport-python for a later one.
  - gz-sim=10.1
  - gz-sim-python
  - gz-math-python
  - gz-msgs-python
  - gz-transport-python
  - sdformat-python
  - gz-tools
  - mesa-llvmpipe
  - sqlite>=3.45 # Left free, the solver picks a release that Gazebo's plugins cannot load with.
