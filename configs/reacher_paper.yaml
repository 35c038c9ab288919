# Reacher at the REPAINT paper's settings, which are the defaults: 200 iterations.
steps: 409600
env:
  id: Reacher-v5
ppo:
  compile_after: 1000
evaluation:
  every: 1
