# The adversarial paper's Figure 2: a Pong player in other looks, with no further learning.
base: pong_variants
teachers:
  pong: {}
tasks:
  plain: {}
  noise: {settings: {evaluation.observation_noise: 0.118}} # 15 grey levels.
  invert: {settings: {env.variant: invert}}
methods:
  untouched:
    transfer.method: naive
    steps: 1
    evaluation: {every: 1, episodes: 10, action_noise: 0.05}
transfer_score: null
seeds: 1
