# The paper's Figure 12, on its 5-layer network. A cell takes hours without a GPU.
config: head_to_bot_5_layers_paper
teachers:
  avoidance: {env.reward: avoidance}
tasks:
  advanced: {settings: {env.reward: advanced}}
  progress: {settings: {env.reward: progress}}
methods: [scratch, kickstarting, instance, repaint]
seeds: 3
