# The paper's Figure 4, and the multi-car rows of Tables 2 and 5, on our small network.
config: head_to_bot
settings:
  steps: 122880
  env.pilot: false # Its advice would be a second teacher.
  env.actions: {speed_mps: [0.6, 1.4]}
  env.randomize: {brightness: 1, texture: 1, glare: 1, clutter: 1, blur: 1, noise: 1, camera: 1,
                  delay: 1, grip: 1, steering: 1}
  network.initial_std: 0.4
  ppo: {anneal_steps: 122880, advice_weight: 0, state_weight: 10}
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
