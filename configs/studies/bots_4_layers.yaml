# The paper's Figure 11, on its 4-layer network. A cell takes hours without a GPU.
config: head_to_bot_4_layers_paper
teachers:
  avoidance: {env.reward: avoidance}
tasks:
  advanced: {settings: {env.reward: advanced}}
  progress: {settings: {env.reward: progress}}
methods: [scratch, kickstarting, instance, repaint]
seeds: 3
