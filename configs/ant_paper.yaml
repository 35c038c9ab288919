# Ant at the REPAINT paper's settings: 1,100 iterations.
steps: 2252800
env:
  id: Ant-v5
  contacts: false # At these settings, PPO does not learn to walk with those 78 inputs.
ppo:
  compile_after: 1000
transfer:
  iterations: 50
  threshold: 1.2
evaluation:
  episodes: 5
