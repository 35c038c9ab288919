# The REPAINT paper's single car: three convolutions on the whole image, and ten actions. Layer
# sizes are DeepRacer's. Values that the paper's Table 4 does not give us are ours.
steps: 122880
env:
  count: 4
  randomize: false
network:
  dense: [512]
  activation: relu
  normalize: false
ppo:
  rollout_episodes: 20
  rollout_steps: 8192
  discount: 0.999
  entropy_weight: 0.01
transfer:
  iterations: 4
  teacher_episodes: 4
  threshold: 0.2
evaluation:
  every: 1
  episodes: 5
  observation_noise: 0.05
  action_noise: 0.05
