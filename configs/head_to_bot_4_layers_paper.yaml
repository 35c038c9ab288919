# The paper gives no layer sizes. These are of DeepRacer's deep network for one camera.
base: head_to_bot_paper
network:
  convolutions: [[32, 8, 4], [32, 4, 2], [64, 4, 2], [64, 3, 1]]
