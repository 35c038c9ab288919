# The paper gives no layer sizes. These are of DeepRacer's deep network for stereo cameras.
base: head_to_bot_paper
network:
  convolutions: [[32, 3, 1], [64, 3, 2], [64, 3, 1], [128, 3, 2], [128, 3, 1]]
