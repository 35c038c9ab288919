# Ant's rows of the paper's Tables 2 and 5.
config: ant_paper
teachers:
  forward_3: {env.reward.forward: 3}
tasks:
  walk: {}
methods: [scratch, kickstarting, instance, repaint, auto]
seeds: 3
curves: curves
