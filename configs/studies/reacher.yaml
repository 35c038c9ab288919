# The paper's Figure 2(a), and Reacher's rows of Tables 2 and 5.
config: reacher_paper
teachers:
  similar: {env.reward.control: 3}
  opposed: {env.reward.distance: -1}
  untrained: {steps: 0}
tasks:
  reach: {teachers: [similar, opposed]}
  control: {teachers: untrained, methods: [repaint, auto]}
methods: [scratch, kickstarting, instance, repaint, auto]
seeds: 5
curves: curves
