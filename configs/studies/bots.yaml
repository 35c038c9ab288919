# The paper's Figure 4, and the multi-car rows of Tables 2 and 5, on our small network.
config: head_to_bot
settings:
  steps: 122880
  ppo.anneal_steps: 122880
  transfer: {iterations: 20, threshold: 0.2}
  evaluation: {every: 2, episodes: 20, max_steps: 200, observation_noise: 0.05, action_noise: 0.05}
teachers:
  avoidance: {env.reward: avoidance}
tasks:
  advanced: {settings: {env.reward: advanced}}
  progress: {settings: {env.reward: progress}}
methods: [scratch, kickstarting, instance, repaint, auto]
seeds: 3
curves: curves
