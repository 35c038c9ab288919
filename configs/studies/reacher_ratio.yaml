# The paper's Figure 5: alternating ratios. Algorithm 2 stands beside them.
base: reacher_selection
methods:
  scratch: {transfer.method: scratch}
  one_to_one: {transfer.method: repaint}
  two_to_one: {transfer: {method: repaint, ratio: [2, 1]}}
  integrated: {transfer.method: repaint_integrated}
