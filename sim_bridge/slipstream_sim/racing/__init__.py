"""The race, whatever simulates it: tracks, vehicle, rules, traffic and rewards."""
