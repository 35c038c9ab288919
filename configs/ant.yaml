# MuJoCo's quadruped. Needs the mujoco extra.
steps: 1024000
env:
  id: Ant-v5
network:
  dense: [128, 128]
  initial_std: 0.4
ppo:
  rollout_steps: 4096
  epochs: 6
  minibatch: 512
  learning_rate: 6.0e-4
  anneal_steps: 1024000
  discount: 0.98
  gae_lambda: 0.9
  entropy_weight: 0.0
evaluation:
  every: 25
  episodes: 10
