# The paper's Figure 6: relevance-based transfer. Jump-start RL stands beside it.
base: reacher_selection
methods: [scratch, repaint, relevance, jump_start]
