# The adversarial paper's Figure 10.
base: pong_variants
settings:
  steps: 501760
  dqn.anneal_steps: 501760
  env.game: breakout_levels
  evaluation: {every: 70, episodes: 8, action_noise: 0.01}
teachers:
  level_1: {}
tasks:
  level_2: {settings: {env.level: 2}}
  level_3: {settings: {env.level: 3}}
  level_4: {settings: {env.level: 4}}
transfer_score: {}
seeds: 2
