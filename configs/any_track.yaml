# A time trial on sixteen generated tracks, both ways round, for tracks that it has never seen.
base: time_trial
steps: 204800
env:
  track: ["random:0", "random:1", "random:2", "random:3", "random:4", "random:5", "rough:6",
          "rough:7", "rough:8", "rough:9", "rough:10", "rough:11", "rough:12", "rough:13",
          "rough:14", "rough:15"]
  direction: both
  reward: {centre_line: 1.5, on_track: 1.0, progress: 1.0, off_track: 20.0, smooth_steering: 0.1}
ppo:
  anneal_steps: 204800
evaluation:
  every: 10
  episodes: 96
