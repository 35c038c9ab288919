# MuJoCo's two-jointed arm. Needs the mujoco extra.
steps: 122880
env:
  id: Reacher-v5
network:
  initial_std: 0.3
ppo:
  minibatch: 256
  learning_rate: 2.0e-3
  anneal_steps: 122880
  discount: 0.9
  gae_lambda: 0.9
  entropy_weight: 0.0
