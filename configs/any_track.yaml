# A time trial on sixteen generated tracks, both ways round, for tracks that it has never seen.
base: time_trial
steps: 204800
env:
  track: ["random:0", "random:1", "random:2", "random:3", "random:4", "random:5", "random:6",
          "random:7", "random:8", "random:9", "random:10", "random:11", "random:12", "random:13",
          "random:14", "random:15"]
  direction: both
ppo:
  anneal_steps: 204800
evaluation:
  every: 10
  episodes: 96
