# The adversarial paper's Figure 10.
base: pong_variants
settings:
  env.game: breakout_levels
  steps: 102400
teachers:
  level_1: {length: 2}
tasks:
  level_2: {settings: {env.level: 2}}
  level_3: {settings: {env.level: 3}}
  level_4: {settings: {env.level: 4}}
transfer_score: {}
seeds: 2
